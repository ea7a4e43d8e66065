import type { ToolCall } from "./output";
import { elementsIn, unquoted } from "./tags";

/** How Claude, Qwen, Llama, Kimi, DeepSeek, gpt-oss and Mistral begin a call in their text. */
export const CALL_MARK = String.raw`<\/?(?:function_calls?|tool_call|invoke)[\s>]|<function=|<[|｜](?:python_tag|tool|channel)|\[TOOL_CALLS\]`;

const NAMED =
  /["'](?:name|tool|tool_name|function)["']\s*:\s*["']([\w.:-]+)["']|^[\s[]*([\w.:-]+)\((?:\w+=|[{)])/g;

/**
 * Whether text tries to call a tool. JSON does if it names one that was offered or, where that is not known,
 * has a name and arguments.
 */
export function triesToCall(text: string, tools?: readonly string[]): boolean {
  if (new RegExp(CALL_MARK, "i").test(unquoted(text))) return true;
  const names = Array.from(text.matchAll(NAMED), (match) => match[1] ?? match[2] ?? "");
  if (!tools) return names.length > 0 && /["'](parameters|arguments)["']\s*:\s*["{]/.test(text);
  const offered = new Set(tools.map(lastPart));
  return names.some((name) => offered.has(lastPart(name)));
}

function lastPart(name: string): string | undefined {
  return name.split(/__|::|\./).at(-1);
}

/** A quoted value ends only where the next argument or the call's end follows, so it may hold any punctuation. */
const ARGUMENT =
  /\s*([\w.-]+)\s*=\s*(?:(["'])((?:\\.|[^\\])*?)\2|(\[[^\]]*\]|[^\s,()"'[]+))\s*(?:,(?=\s*[\w.-]+\s*=)|$)/gsy;

/** Claude 2.0's `<function_call>name(title="Emma")`, if it is whole. What follows rests on a made-up result. */
export function legacyCalls(text: string): ToolCall[] {
  const call = elementsIn(text, "function_call")[0]?.content.trim() ?? "";
  const [, name, list = ""] = /^([^\s(]+)\((.*)\)$/s.exec(call) ?? [];
  const matches = [...list.matchAll(ARGUMENT)];
  if (
    !name ||
    matches
      .map(([whole]) => whole)
      .join("")
      .trim() !== list.trim()
  )
    return [];
  const entries = matches.map(([, key = "", quote = "", quoted, bare]): [string, unknown] => [
    key === "askuser" && name.endsWith(key) ? "question" : key,
    bare ?? quoted?.replaceAll(`\\${quote}`, quote),
  ]);
  return [{ name, input: Object.fromEntries(entries) }];
}
