import { createHash } from "node:crypto";
import { type AgentInput, type Origin, toSessionAttributes, USER_TIME } from "../protocol/agent-input";
import { asText } from "../protocol/arguments";
import type { AttributesHook } from "./settings";
import type { TurnRequest } from "../protocol/turn";
import { userTime } from "./user-time";

/** The caller is part of both ids, so no choice of conversation id leads into someone else's. */
export function idsOf({ caller, conversationId, memoryScope }: TurnRequest): {
  sessionId: string;
  memoryId: string;
} {
  return {
    sessionId: hash("session", caller.id, conversationId),
    memoryId: hash("memory", caller.id, ...(memoryScope ? [memoryScope] : [])),
  };
}

export async function messageInput(
  request: TurnRequest & Origin,
  hook?: AttributesHook,
): Promise<AgentInput> {
  const { caller, conversationId, message = "", timeZone = "UTC" } = request;
  const now = new Date(request.now ?? Date.now());
  const sessionAttributes = toSessionAttributes(request);
  // A hook in plain JavaScript may return numbers, and InvokeAgent takes only text.
  const added: Record<string, unknown> = {
    ...(await hook?.({ caller, conversationId, message, timeZone, now: new Date(now) })),
  };
  const texts = Object.entries(added)
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([name, value]) => [name, asText(value)] as const);
  return {
    ...idsOf(request),
    inputText: message,
    sessionAttributes,
    promptSessionAttributes: {
      ...Object.fromEntries(texts),
      [USER_TIME]: userTime(now, timeZone),
    },
  };
}

/** A request of its own, because Classic does not answer the text of one that ends the session. */
export function endingInput(request: TurnRequest): AgentInput & { memoryId: string } {
  return {
    ...idsOf(request),
    inputText: "end",
    endSession: true,
    sessionAttributes: {},
    promptSessionAttributes: {},
  };
}

function hash(...parts: string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}
