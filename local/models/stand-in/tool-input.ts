import { fieldsOf, MAX_DEPTH, resolved, scalar, type Schema } from "./fill-schema";
import { keywords, sharedWords, shortened } from "./words";

const IDENTIFIER = /(^|_)id$|[a-z]I[dD]$|^ID$|[nN]umber$|^sku$/;

/** A tool's required parameters, filled from the question. `missing` names one that the question holds nothing for. */
export function toolInput(root: Schema, question: string): { input: Schema; missing?: string } {
  const words = keywords(question);
  let missing: string | undefined;

  function objectFor(schema: Schema, depth: number): Schema {
    const required = fieldsOf(schema).filter((field) => field.required);
    return Object.fromEntries(
      required.map(({ name, schema: field }) => {
        const value = valueFor(name, resolved(field, root), depth + 1);
        if (value === undefined) missing ??= name;
        return [name, value];
      }),
    );
  }

  function valueFor(name: string, schema: Schema, depth: number): unknown {
    if (depth > MAX_DEPTH) return undefined;
    if (schema.type === "object") return objectFor(schema, depth);
    if (schema.type !== "array") return scalarFor(name, schema, question, words);
    const items = resolved(schema.items, root);
    const isFreeText = (items.type ?? "string") === "string" && !items.enum && !items.format;
    if (isFreeText) return words.slice(0, Number(schema.maxItems ?? Infinity));
    // A list may be empty, which ends a schema that holds itself.
    if (depth > MAX_DEPTH / 4 && !schema.minItems) return [];
    const item = valueFor(name, items, depth + 1);
    return item === undefined ? undefined : Array(Math.max(1, Number(schema.minItems ?? 1))).fill(item);
  }

  const input = objectFor(resolved(root, root), 0);
  return { input, missing };
}

/** Undefined when the question holds nothing of the kind. */
function scalarFor(name: string, schema: Schema, question: string, words: string[]): unknown {
  const choices = choicesOf(schema);
  if (choices.length > 0)
    return choices.find((choice) => sharedWords(String(choice), question) > 0) ?? choices[0];
  if (schema.type === "boolean") return sharedWords(name, question) > 0;
  if (schema.type === "number" || schema.type === "integer") return words.map(Number).find(Number.isFinite);
  if (IDENTIFIER.test(name)) return words.find((word) => /\d/.test(word));
  return scalar(schema, shortened(words.join(" ") || question, 100));
}

/** Bedrock's function schemas have no enums, so the values are listed in the description. */
function choicesOf({ enum: listed, description }: Schema): unknown[] {
  if (Array.isArray(listed)) return listed;
  const list = /one of:? (.+?)(?:\.\s|\.?$)/i.exec(typeof description === "string" ? description : "")?.[1];
  return list?.split(/, | or /).map((choice) => choice.replace(/^["'`]|["'`]$/g, "")) ?? [];
}
