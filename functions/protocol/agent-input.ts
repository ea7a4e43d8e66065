import { isRecord, tryParseJson } from "../../bedrock/json";
import type { Caller } from "./turn";

/** What a runtime is given for one turn. It has the shape of an InvokeAgent request, less the agent's ids. */
export interface AgentInput {
  sessionId: string;
  inputText: string;
  memoryId?: string;
  endSession?: boolean;
  /** These reach every tool and never the model, so they carry who is asking. */
  sessionAttributes: Record<string, string>;
  promptSessionAttributes: Record<string, string>;
}

/** The prompt session attribute that tells the model, and tools, what time it is for the user. */
export const USER_TIME = "user_time";

/** Whose turn a tool is called for. */
export interface Origin {
  caller: Caller;
  conversationId: string;
  /** Unset when the agent was called directly. `deadline` is in milliseconds since 1970. */
  turn?: { id: string; deadline: number };
}

export function toSessionAttributes({ caller, conversationId, turn }: Origin): Record<string, string> {
  return {
    caller_id: caller.id,
    caller_claims: JSON.stringify(caller.claims),
    conversation_id: conversationId,
    ...(turn && { turn_id: turn.id, turn_deadline: String(turn.deadline) }),
  };
}

export function fromSessionAttributes(attributes: Record<string, string> = {}): Origin {
  const claims = tryParseJson(attributes.caller_claims ?? "");
  const entries = Object.entries(isRecord(claims) ? claims : {});
  const { turn_id: id, turn_deadline: deadline } = attributes;
  return {
    caller: {
      id: attributes.caller_id ?? "",
      claims: Object.fromEntries(entries.map(([name, value]) => [name, String(value)])),
    },
    conversationId: attributes.conversation_id ?? "",
    turn: id && deadline ? { id, deadline: Number(deadline) } : undefined,
  };
}
