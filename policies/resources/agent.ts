import { isRecord } from "../../bedrock/json";
import { describeAgent } from "../describe";
import type { AgentDescription } from "../description";
import { kindOf, type StackResource } from "./resource";

/** The `aws` provider's names, where they are not the API's. */
const API_NAMES = new Map([
  ["promptOverrideConfigurations", "promptOverrideConfiguration"],
  ["inferenceConfigurations", "inferenceConfiguration"],
  ["memoryConfigurations", "memoryConfiguration"],
  ["maxLength", "maximumLength"],
]);

/** What the inputs of an agent, or of an AgentDefinition, say by themselves. */
export function describeInputs(agent: Pick<StackResource, "type" | "name" | "props">): AgentDescription {
  const runtime = kindOf(agent) === "definition" ? "converse" : undefined;
  return describeAgent(withApiNames(agent.props), { resource: agent.name, runtime, preview: true });
}

function withApiNames(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withApiNames);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [API_NAMES.get(key) ?? key, withApiNames(member)]),
  );
}
