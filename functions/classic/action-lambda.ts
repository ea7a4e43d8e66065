import {
  type ActionGroupEvent,
  type FunctionResponse,
  MAX_RESPONSE_BYTES,
} from "../../bedrock/action-group-wire";
import type { JsonSchema } from "../../bedrock/tools";
import type { ToolResponse } from "../loop/ports";
import { fromSessionAttributes, type Origin } from "../protocol/agent-input";
import { typedArguments } from "../protocol/arguments";

/** Bedrock may leave out what is empty. */
export type ToolEvent = Pick<ActionGroupEvent, "actionGroup"> & Partial<ActionGroupEvent>;

export { MAX_RESPONSE_BYTES };

/** A call, as a tool's function receives it from either runtime. */
export interface ReceivedCall extends Origin {
  tool: string;
  input: Record<string, unknown>;
  idempotencyKey: string;
  /** `check` only asks whether the call needs approval. */
  approval?: "check" | "given";
  attributes: Record<string, string>;
}

export function readToolEvent(
  event: ToolEvent,
  schemaOf: (tool: string) => JsonSchema | undefined,
): ReceivedCall {
  const tool = event.function ?? event.actionGroup;
  const origin = fromSessionAttributes(event.sessionAttributes);
  const received = { ...origin, tool, attributes: event.promptSessionAttributes ?? {} };
  if (event.call) return { ...received, ...event.call };

  const inBody = Object.values(event.requestBody?.content ?? {}).flatMap(({ properties }) => properties);
  const parameters = [...(event.parameters ?? []), ...inBody].toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const declared = { properties: Object.fromEntries(parameters.map(({ name, type }) => [name, { type }])) };
  const texts = Object.fromEntries(parameters.map(({ name, value }) => [name, value]));
  // Loaded only now, since it is a third of a small tool's cold start, and Converse has no need of it.
  const { createHash, randomUUID } = process.getBuiltinModule("node:crypto");
  // Bedrock gives a call no id, so the same call in the same turn is taken for another attempt at it.
  const identity = JSON.stringify([origin.turn?.id ?? randomUUID(), event.actionGroup, tool, texts]);
  const idempotencyKey = createHash("sha256").update(identity).digest("hex").slice(0, 32);
  return { ...received, input: typedArguments(schemaOf(tool) ?? declared, texts, true), idempotencyKey };
}

/** No status becomes FAILURE, which would abort the turn before the agent could explain. */
export function toolEventResponse(
  event: ToolEvent,
  { status, output: body }: ToolResponse,
): FunctionResponse {
  const responseState = status === "rejected" ? "REPROMPT" : undefined;
  return {
    messageVersion: "1.0",
    response: {
      actionGroup: event.actionGroup,
      function: event.function ?? event.actionGroup,
      functionResponse: { responseState, responseBody: { TEXT: { body } } },
    },
    ...(event.call && (status === "unknown" || status === "error") && { status }),
  };
}
