import type { ZodType } from "zod";
import type { Caller, Citation } from "../protocol/turn";

/** What every reply must look like, and what to send when the model's does not. */
export interface Contract<Reply> {
  schema: ZodType<Reply>;
  /** Wraps plain text as a reply: the best text there is, or the text of a refusal. */
  fallback: (text: string, context: { outcome: "fallback" | "refused" }) => Reply;
  /** What a refusal says. @default a guardrail's own message, or else "Sorry, I can't help with that." */
  refusalText?: string;
  /** Sees a reply that fits the schema and returns the one to send. A change makes the outcome `mended`. */
  review?: (reply: Reply, turn: ReviewedTurn) => Reply | Promise<Reply>;
  /** The reply's conversational text. @default its `message`, or else ORCHESTRATION's answer */
  text?: (reply: Reply) => string;
}

export interface ReviewedTurn {
  /** Unset where the contract is checked outside a turn function. */
  caller?: Caller;
  toolResults: ToolResult[];
  citations: Citation[];
  /** Adds to a measure of this turn, which becomes a metric of that name. */
  count: (name: string, amount?: number) => void;
}

export interface ToolResult {
  tool: string;
  arguments: Record<string, string>;
  /** What the tool returned: parsed when it is JSON, otherwise its text. */
  result: unknown;
}
