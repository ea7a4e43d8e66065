import type { ToolCall } from "./output";
import { elementIn, elementsIn, nameAttribute, type Tag, tagsIn } from "./tags";

/** The calls of a model with no native tool use. One whose arguments were cut off has no `input`. */
export function xmlCalls(text: string): ToolCall[] {
  // Whatever follows the first block rests on results that the model made up.
  const block = elementsIn(text, "function_calls")[0]?.content ?? text;
  return elementsIn(block, "invoke").map((invoke) => {
    const toolName = elementIn(invoke.content, "tool_name");
    const parameters =
      elementIn(invoke.content, "parameters")?.content ?? invoke.content.slice(toolName?.end);
    return {
      name: (nameAttribute(invoke) ?? toolName?.content ?? "").trim(),
      input: argumentsIn(parameters),
    };
  });
}

/** Reads `<query>…</query>` and `<parameter name="query">…</parameter>`. Other tags in a value are its text. */
function argumentsIn(text: string): Record<string, string> | undefined {
  const entries: [string, string][] = [];
  let opening: Tag | undefined;
  for (const tag of tagsIn(text, "[\\w.-]+")) {
    if (!opening && !tag.closing) {
      opening = tag;
    } else if (tag.closing && tag.name === opening?.name) {
      entries.push([nameAttribute(opening) ?? opening.name, text.slice(opening.end, tag.start).trim()]);
      opening = undefined;
    }
  }
  const unread =
    opening !== undefined || (entries.length === 0 && !/^(<parameters\s*\/>)?$/.test(text.trim()));
  return unread ? undefined : Object.fromEntries(entries);
}
