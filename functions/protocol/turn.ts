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
  /** May be left out to end the conversation, or for `answers`, `cancel` or `erase`. */
  message?: string;
  /** Resumes the conversation's paused turn. Every call that it waits for needs one. */
  answers?: Answer[];
  /** The caller's own name for this request, by which it can be cancelled. */
  requestId?: string;
  /** Stops the running turn that has this `requestId`. Converse only. */
  cancel?: string;
  /** Deletes this conversation's history and its summary. With `memory`, all the caller's summaries go too. */
  erase?: "conversation" | "memory";
  /** Keeps this caller's memory apart from that of their other scopes. An eval gives each run its own. */
  memoryScope?: string;
  /** Asks for drafts, among the events. */
  stream?: boolean;
  /** What is streamed before the end. @default ["traces"] */
  report?: ("events" | "traces")[];
  /** Ends the conversation, after the message if there is one. */
  endConversation?: boolean;
  /** An IANA name. @default "UTC" */
  timeZone?: string;
  /** An ISO time that stands in for the clock. */
  now?: string;
}

/** Approves or denies a call, or gives the result of one that the client ran. */
export type Answer = { id: string; approved: boolean; reason?: string } | { id: string; result: unknown };

export interface PausedCall {
  id: string;
  tool: string;
  arguments: Record<string, unknown>;
  needs: "approval" | "result";
}

/** The turn waits for `answers`. Nothing runs in the meantime. */
export interface TurnPaused {
  type: "paused";
  /** An ISO time. After it, the calls count as denied. */
  expiresAt: string;
  calls: PausedCall[];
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

export type TurnErrorCode = "invalid_request" | "throttled" | "timeout" | "failed" | "cancelled";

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

export type TurnEnd = TurnReply | TurnPaused | TurnError | TurnEnded;
