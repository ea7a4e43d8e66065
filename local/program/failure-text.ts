import { inspect } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { moduleFormatCure } from "./module-format";

/** What Pulumi and Node add around a message. It names their insides, and nothing that the user wrote. */
const WRAPPING = /^(error serializing property "[^"]*": )+|\nRequire stack:[^]*/g;

/** What a program threw, with the place in the user's own code and no stack. */
export function failureText(error: unknown): string {
  if (!(error instanceof Error)) return `The Pulumi program threw ${inspect(error)}`;
  const cure = moduleFormatCure(error);
  if (cure) return `The Pulumi program mixes CommonJS and ES modules. ${cure}`;
  const message = error.message.replace(WRAPPING, "").trim();
  if ([pulumi.RunError, pulumi.ResourceError].some((type) => type.isInstance(error))) return message;
  const place = error.name === "TSError" ? undefined : error.stack?.split("\n").find(isUsersFrame);
  return `The Pulumi program failed: ${message}${place ? ` (${place.trim()})` : ""}`;
}

function isUsersFrame(line: string): boolean {
  return /^\s+at /.test(line) && !/node_modules|node:|\.cjs:|<anonymous>\)$/.test(line);
}
