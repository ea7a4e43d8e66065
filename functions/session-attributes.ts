import { isRecord, tryParseJson } from "../bedrock/json";
import type { Caller } from "./protocol/turn";

/** The prompt session attribute that tells the model, and tools, what time it is for the user. */
export const USER_TIME = "user_time";

interface Origin {
  caller: Caller;
  conversationId: string;
}

/** Session attributes reach every tool and never the model, so they carry who is asking. */
export function toSessionAttributes({ caller, conversationId }: Origin): Record<string, string> {
  return {
    caller_id: caller.id,
    caller_claims: JSON.stringify(caller.claims),
    conversation_id: conversationId,
  };
}

export function fromSessionAttributes(attributes: Record<string, string> = {}): Origin {
  const claims = tryParseJson(attributes.caller_claims ?? "");
  const entries = Object.entries(isRecord(claims) ? claims : {});
  return {
    caller: {
      id: attributes.caller_id ?? "",
      claims: Object.fromEntries(entries.map(([name, value]) => [name, String(value)])),
    },
    conversationId: attributes.conversation_id ?? "",
  };
}
