import { isDeepStrictEqual } from "node:util";
import { createContext, Script } from "node:vm";
import { isRecord } from "../../bedrock/json";
import { CannotRunError } from "../../local/errors";
import type { Matcher } from "./cases/schema";

const MAX_MATCH_SECONDS = 3;
const MATCH = new Script('new RegExp(source, "is").test(text)');
const matchScope = createContext();

/** With `isArgument`, values compare as text, since a trace holds every argument as text. */
export function satisfies(value: unknown, matcher: Matcher, isArgument = false): boolean {
  const { equals, oneOf, contains, matches, min, max, minLength, maxLength, type, present, not } = matcher;
  const text = asText(value);
  const is = (expected: unknown) =>
    value !== undefined && (isArgument ? text === asText(expected) : isDeepStrictEqual(value, expected));
  const number = isArgument && text.trim() !== "" ? Number(text) : typeof value === "number" ? value : NaN;
  const length = typeof value === "string" || Array.isArray(value) ? value.length : NaN;
  return [
    equals === undefined || is(equals),
    oneOf === undefined || oneOf.some(is),
    contains === undefined || contains.every((part) => text.toLowerCase().includes(part.toLowerCase())),
    matches === undefined || (value !== undefined && isMatch(matches, text)),
    min === undefined || number >= min,
    max === undefined || number <= max,
    minLength === undefined || length >= minLength,
    maxLength === undefined || length <= maxLength,
    type === undefined || type === typeOf(value),
    present === undefined || present === (value !== undefined),
    not === undefined || !satisfies(value, not, isArgument),
  ].every(Boolean);
}

/** A pattern can backtrack for hours, deaf to Ctrl-C. Only a script can be given a time limit. */
function isMatch(source: string, text: string): boolean {
  try {
    const scope = Object.assign(matchScope, { source, text });
    return MATCH.runInContext(scope, { timeout: MAX_MATCH_SECONDS * 1000 }) === true;
  } catch (cause) {
    const problem = `matches: ${JSON.stringify(source)} ran for more than ${MAX_MATCH_SECONDS} s.`;
    throw new CannotRunError(`${problem} Remove any repetition inside a repetition, as in (a+)+.`, { cause });
  }
}

/** The member at a path such as `articles.0.url`. */
export function memberAt(value: unknown, path: string): unknown {
  return path.split(".").reduce<unknown>((parent, key) => {
    const holds = (isRecord(parent) || Array.isArray(parent)) && Object.hasOwn(parent, key);
    return holds ? Reflect.get(parent, key) : undefined;
  }, value);
}

/** A matcher, much as it was written. */
export function inWords(matcher: Matcher): string {
  const { equals, not, ...others } = matcher;
  return [
    ...(equals === undefined ? [] : [JSON.stringify(equals)]),
    ...Object.entries(others).map(([name, operand]) => `${name} ${JSON.stringify(operand)}`),
    ...(not ? [`not (${inWords(not)})`] : []),
  ].join(" and ");
}

function asText(value: unknown): string {
  if (value === undefined) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

function typeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}
