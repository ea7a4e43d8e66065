import { isRecord, tryParseJson } from "../../../bedrock/json";
import type { ActionGroupInvocation, KnowledgeBaseLookup } from "../../../bedrock/parser-wire";
import type { ToolCall } from "../../parser/output";

/** What a call asks Bedrock to do, or what to tell the model about it. Exactly one member is set. */
export interface Invocation {
  action?: ActionGroupInvocation;
  lookup?: KnowledgeBaseLookup;
  ask?: { question: string; id?: string };
  problem?: string;
}

const KNOWLEDGE_BASE_PREFIX = "x_amz_knowledgebase_";
const VERB = /^(get|put|post|delete|patch|head|options|trace)$/i;

export function invocationOf({ name, input, id }: ToolCall): Invocation {
  const shown = JSON.stringify(name.slice(0, 100));
  const values = textValues(typeof input === "string" ? tryParseJson(input) : input);
  if (!values) return { problem: `The arguments of ${shown} are incomplete, or not names with values.` };
  const lacks = (argument: string) => ({ problem: `The call to ${shown} needs the argument "${argument}".` });
  const identity = id === undefined ? {} : { id };

  const segments = name.split(name.includes("::") ? "::" : "__");
  const verb = segments.length === 3 && VERB.test(segments[0] ?? "") ? segments.shift() : undefined;
  const [group, operation] = segments;
  if (segments.length !== 2 || !group || !operation) {
    return { problem: `There is no tool named ${shown}. Use a tool's full name, exactly as it is listed.` };
  }
  if (`${group}::${operation}`.toLowerCase() === "user::askuser") {
    const question = values.question?.value.trim();
    return question ? { ask: { question, ...identity } } : lacks("question");
  }
  if (group.startsWith(KNOWLEDGE_BASE_PREFIX)) {
    const { searchQuery } = values;
    const knowledgeBaseId = group.slice(KNOWLEDGE_BASE_PREFIX.length);
    return searchQuery?.value.trim()
      ? { lookup: { knowledgeBaseId, searchQuery, ...identity } }
      : lacks("searchQuery");
  }
  const target = verb ? { verb, apiName: operation } : { functionName: operation };
  return { action: { actionGroupName: group, ...target, actionGroupInput: values, ...identity } };
}

/** Bedrock takes every argument as text. A null is an argument left out. */
function textValues(input: unknown): ActionGroupInvocation["actionGroupInput"] | undefined {
  if (!isRecord(input)) return undefined;
  try {
    return Object.fromEntries(
      Object.entries(input)
        .filter(([, value]) => value !== null && value !== undefined)
        .map(([name, value]) => [name, { value: typeof value === "string" ? value : JSON.stringify(value) }]),
    );
  } catch {
    // Nested too deeply to write out.
    return undefined;
  }
}
