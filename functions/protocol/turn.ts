import type { TracePart } from "../../bedrock/trace";

/** Who is asking, as verified at the front door. Neither the client nor the model can set it. */
export interface Caller {
  id: string;
  claims: Record<string, string>;
}

/** What the turn function is invoked with. */
export interface TurnRequest {
  caller: Caller;
  /** Any text. It names a conversation among this caller's only. */
  conversationId: string;
  /** May be left out only to end the conversation. */
  message?: string;
  /** Ends the conversation, after the message if there is one. */
  endConversation?: boolean;
  /** An IANA name. @default "UTC" */
  timeZone?: string;
  /** An ISO time that stands in for the clock. */
  now?: string;
}

export type Outcome = "valid" | "mended" | "refused" | "fallback";

/** A part of the answer, and the knowledge-base passages behind it. */
export interface Citation {
  text: string;
  sources: { uri?: string; text: string }[];
}

export interface TurnReply<Reply = unknown> {
  type: "reply";
  /** Fits the contract's schema. With no contract, it is the answer's text. */
  reply: Reply;
  /** The reply's conversational text. */
  text: string;
  outcome: Outcome;
  /** Why the outcome is not `valid`. They name fields and limits, and quote nobody's text. */
  reasons: string[];
  citations: Citation[];
  /** What the contract's hook counted, such as `DroppedUrls`. */
  counts: Record<string, number>;
}

export type TurnErrorCode = "invalid_request" | "throttled" | "timeout" | "failed";

/** The turn gave no reply, for a cause other than what the model said. */
export interface TurnError {
  type: "error";
  code: TurnErrorCode;
  /** Safe to show to the caller. */
  message: string;
  /** The underlying error, for the developer. Never for the caller. */
  detail?: string;
}

/** How a request with no message ends. */
export interface TurnEnded {
  type: "ended";
}

export type TurnEnd = TurnReply | TurnError | TurnEnded;

/** The turn function streams these, one JSON text a line: traces as they happen, then one end. */
export type TurnEvent = { type: "trace"; trace: TracePart } | TurnEnd;
