import { isRecord, tryParseJson } from "../../bedrock/json";
import { isGiven, type ToolFunctionDescription } from "../description";

/** Narrows a ToolFunction's inputs, any part of which may be unknown. */
export function describeToolFunction({
  tools,
  permissions,
}: Record<string, unknown>): ToolFunctionDescription {
  return {
    tools: records(tools).map(({ name, inputSchema, approval, readOnly, repeatable }) => ({
      name: typeof name === "string" ? name : "?",
      inputSchema: typeof inputSchema === "string" ? tryParseJson(inputSchema) : undefined,
      approval: Boolean(approval),
      readOnly: typeof readOnly === "boolean" ? readOnly : undefined,
      repeatable: repeatable === true,
    })),
    permissions: records(permissions).map(({ actions, resources, conditions }) => ({
      actions: texts(actions),
      resources: texts(resources),
      hasConditions: isGiven(isRecord(conditions) ? Object.keys(conditions) : conditions, { preview: true }),
    })),
  };
}

function records(value: unknown): Record<string, unknown>[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

function texts(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}
