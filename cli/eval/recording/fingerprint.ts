import { createHash } from "node:crypto";
import type { ConverseRequest } from "../../../bedrock/converse";

/** A digest of each part of a request, by the part's name. It tells what changed, and holds none of the text. */
export type Fingerprint = Record<string, string>;

/** Gives a copy of plain data, with no credential in it. */
export type Redact = <Value>(value: Value) => Value;

const CREDENTIALS = [
  "AWS_ACCESS_KEY_ID",
  "AWS_SECRET_ACCESS_KEY",
  "AWS_SESSION_TOKEN",
  "AWS_BEARER_TOKEN_BEDROCK",
  "OPENAI_API_KEY",
];

/** A shorter value is a placeholder such as "test", which ordinary text may hold. */
const MIN_SECRET_LENGTH = 8;

export function redactor(secrets: Record<string, string | undefined> = {}, env = process.env): Redact {
  const values = [...CREDENTIALS.map((name) => env[name]), ...Object.values(secrets)]
    .map((value) => value?.trim() ?? "")
    .filter(({ length }) => length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length);
  const hide = (_: string, member: unknown) =>
    typeof member === "string"
      ? values.reduce((text, value) => text.replaceAll(value, "[secret]"), member)
      : member;
  return (value) => JSON.parse(JSON.stringify(value, hide)) as typeof value;
}

export function fingerprintOf(request: ConverseRequest): Fingerprint {
  const { modelId, system, toolConfig, messages, requestMetadata, ...settings } = request;
  // The loop makes up an id for a call that has none, so ids count only by their order.
  const ids = new Map<unknown, number>();
  const inOrder = (key: string, value: unknown) =>
    key === "toolUseId" ? (ids.get(value) ?? ids.set(value, ids.size).get(value)) : value;
  const digest = (part: unknown) =>
    createHash("sha256")
      .update(JSON.stringify(part ?? null, inOrder))
      .digest("hex")
      .slice(0, 16);
  return {
    "the model": digest(modelId),
    "the settings": digest(settings),
    "the tools": digest(toolConfig),
    "the system prompt": digest(system),
    ...Object.fromEntries(messages.map((message, index) => [`message ${index + 1}`, digest(message)])),
  };
}

export function differingParts(one: Fingerprint, other: Fingerprint): string[] {
  return Object.keys({ ...one, ...other }).filter((part) => one[part] !== other[part]);
}
