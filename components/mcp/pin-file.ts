import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { PinnedTool } from "../../functions/mcp/pinned-tool";

export const PIN_FILE = "bedrock-stages.mcp.json";
export const PIN_COMMAND = "`npx bedrock-stages mcp pin`";

/** Config that `mcp pin` sets, so that a program can say what it needs before anything is pinned. */
export const PINNING_KEY = "bedrock-stages:pinning";

/** Each server's tools, by the server's name in `mcp`. */
export type Pins = Map<string, PinnedTool[]>;

export class PinFileError extends Error {}

const MAX_MEGABYTES = 5;
const MAX_DEPTH = 64;

const pinnedTool = z.strictObject({
  name: z.string().min(1),
  description: z.string().regex(/\S/, "is empty"),
  readOnly: z.boolean(),
  inputSchema: z
    .record(z.string(), z.unknown())
    .refine((schema) => nestsWithin(schema, MAX_DEPTH), `nests more than ${MAX_DEPTH} deep`)
    .refine(({ type }) => type === "object", 'must have "type": "object"'),
});

const pinFile = z.strictObject({
  version: z.literal(1, "must be 1. A later version needs a newer bedrock-stages"),
  servers: z.record(
    z.string(),
    z
      .array(pinnedTool)
      .refine((tools) => new Set(tools.map(({ name }) => name)).size === tools.length, "has a tool twice"),
  ),
});

function nestsWithin(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((member) => nestsWithin(member, depth - 1));
}

/** Why a tool cannot go in the file. */
export function pinProblem(tool: PinnedTool): string | undefined {
  const { error } = pinnedTool.safeParse(tool);
  return error && issueText(error);
}

/** Undefined when the folder has no pin file. */
export function readPins(folder: string): Pins | undefined {
  const file = join(folder, PIN_FILE);
  if (!existsSync(file)) return undefined;
  try {
    if (statSync(file).size > MAX_MEGABYTES * 2 ** 20)
      throw new Error(`it is over the limit of ${MAX_MEGABYTES} MB`);
    const bytes = readFileSync(file);
    if (!isUtf8(bytes)) throw new Error("it is not saved as UTF-8");
    const text = new TextDecoder().decode(bytes);
    return new Map(Object.entries(pinFile.parse(JSON.parse(text)).servers));
  } catch (error) {
    const cause = error instanceof z.ZodError ? issueText(error) : (error as Error).message;
    throw new PinFileError(
      `${PIN_FILE} cannot be read: ${cause}. Mend it, or delete it and run ${PIN_COMMAND}.`,
    );
  }
}

function issueText({ issues: [issue] }: z.ZodError): string {
  return [issue?.path.join("."), issue?.message].filter(Boolean).join(": ");
}

/** The file's text. The same pins give the same text, whatever order the program names them in. */
export function pinFileText(pins: Pins): string {
  const servers = [...pins]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([server, tools]) => [server, tools.toSorted((a, b) => (a.name < b.name ? -1 : 1))] as const);
  const text = `${visibleJson({ version: 1, servers: Object.fromEntries(servers) }, 2)}\n`;
  if (Buffer.byteLength(text) <= MAX_MEGABYTES * 2 ** 20) return text;
  throw new PinFileError(`${PIN_FILE} would be over the limit of ${MAX_MEGABYTES} MB. Name fewer tools.`);
}

/** A model reads characters that a reviewer cannot see, so those are written as escapes. */
export function visibleJson(value: unknown, indent?: number): string {
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, null, indent).replace(
    /[\p{Cf}\p{Default_Ignorable_Code_Point}\u007f-\u009f\u2028\u2029]/gu,
    (character) => character.split("").map(escaped).join(""),
  );
}
