import * as pulumi from "@pulumi/pulumi";
import { DefinitionError } from "../errors";
import { badCapture, type BadCapture } from "./captures";
import { usesThis } from "./uses-this";

export type AnyFunction = (...args: never[]) => unknown;

/** A CommonJS module that exports the callback, and all that it captures, as `handler`. */
export async function serializeCallback(label: string, callback: AnyFunction): Promise<string> {
  if (await usesThis(Function.prototype.toString.call(callback))) {
    throw new DefinitionError(
      `${label} uses \`this\`, but is deployed without its object. ` +
        "Export a function that calls the method, and name it with fromModule().",
    );
  }
  const refused: BadCapture[] = [];
  const serialize = (value: unknown) => {
    const bad = badCapture(value);
    if (bad) refused.push(bad);
    return !bad;
  };
  const { text } = await pulumi.runtime.serializeFunction(callback, { serialize }).catch((error: unknown) => {
    const cause = error instanceof Error ? error.message : String(error);
    throw new DefinitionError(
      `${label} cannot be serialized. Move it to a file and name it with fromModule().\n${cause}`,
    );
  });
  if (refused.length === 0) return text;
  const names = droppedNames(text).map((name) => `\`${name}\``);
  const kinds = new Set(refused.map(({ what }) => what));
  const fixes = new Set(refused.map(({ fix }) => fix));
  throw new DefinitionError(
    `${label} captures ${names.join(", ") || "a value"} (${[...kinds].join(", ")}), ` +
      `which cannot be carried into a Lambda function. ${[...fixes].join(" ")}`,
  );
}

/** The serializer does not say whose value it asks about, but writes a refused one as `name: undefined`. */
function droppedNames(text: string): string[] {
  const environment = text.match(/^\s*(?:with\(\{|var __|__|Object\.defineProperty\(__).*/gm) ?? [];
  const dropped = /"([\w$]+)", \{[^}]*value: undefined|([\w$]+)(?::| =) \[?undefined/g;
  const names = [...environment.join("\n").matchAll(dropped)].map((match) => match[1] ?? match[2] ?? "");
  // tsc calls an imported module `name_1`, and the serializer calls an array `__name`.
  const written = names.map((name) => name.replace(/^__|_\d+$/g, ""));
  return [...new Set(written)].filter((name) => name !== "this" && name !== "arguments");
}
