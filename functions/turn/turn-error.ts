import { Cancelled, InvalidRequest } from "../protocol/failure";
import type { TurnEnd, TurnError, TurnErrorCode } from "../protocol/turn";

const MESSAGES = {
  throttled: "The service is busy. Try again shortly.",
  timeout: "The turn passed its time limit. Try again.",
  failed: "The turn failed. Try again.",
} satisfies Partial<Record<TurnErrorCode, string>>;

const CODES: Record<string, keyof typeof MESSAGES> = {
  ThrottlingException: "throttled",
  TooManyRequestsException: "throttled",
  ServiceQuotaExceededException: "throttled",
  ModelTimeoutException: "timeout",
  TimeoutError: "timeout",
};

export class TimeLimitPassed extends Error {
  override readonly name = "TimeoutError";

  constructor(seconds: number) {
    super(`The turn passed its time limit of ${seconds} seconds.`);
  }
}

/** Sorts any failure into what a caller may be told and what only the developer may. */
export function turnError(cause: unknown): TurnError {
  if (cause instanceof Cancelled) return { type: "error", code: "cancelled", message: cause.message };
  if (cause instanceof InvalidRequest)
    return { type: "error", code: "invalid_request", message: cause.message };
  // The SDK names a broken connection TimeoutError too, and only such a one has a system code.
  const isBroken = cause instanceof Error && "code" in cause && /^E(CONN|PIPE)/.test(String(cause.code));
  const code = (cause instanceof Error && !isBroken ? CODES[cause.name] : undefined) ?? "failed";
  const message = cause instanceof TimeLimitPassed ? `${cause.message} Try again.` : MESSAGES[code];
  return { type: "error", code, message, detail: String(cause) };
}

/** Whether the agent let its caller down. A mistaken request and a cancelled one are no failures of the agent. */
export function isFailure(end: TurnEnd): boolean {
  return end.type === "error" && end.code !== "invalid_request" && end.code !== "cancelled";
}
