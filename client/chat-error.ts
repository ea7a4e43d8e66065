import type { ChatErrorCode, PausedFrame } from "../functions/chat/frames";

/** Why a request has no reply. After `disconnected` or `closed` the turn may still finish: `resume` it. */
export class ChatError extends Error {
  override readonly name = "ChatError";
  readonly code: ChatErrorCode | "disconnected" | "closed" | "paused";
  readonly requestId?: string;
  readonly retryAfterSeconds?: number;
  /** The pause that this request left unanswered. Give its `calls` an `answer`, now or later. */
  readonly paused?: PausedFrame;

  constructor(
    failure: Pick<ChatError, "code" | "message" | "requestId" | "retryAfterSeconds" | "paused" | "cause">,
  ) {
    super(failure.message, { cause: failure.cause });
    this.code = failure.code;
    this.requestId = failure.requestId;
    this.retryAfterSeconds = failure.retryAfterSeconds;
    this.paused = failure.paused;
  }
}
