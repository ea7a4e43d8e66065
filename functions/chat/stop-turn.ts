import { setTimeout as sleep } from "node:timers/promises";
import type { Chat, Job } from "./chat";
import type { RunTurn } from "./turn-runner";

/** Long enough for a cold start. */
const ATTEMPT_MS = 10_000;

/** Sends one request to stop. A turn on Classic is `unstoppable`. */
export async function askToStop(
  runTurn: RunTurn,
  { ticket: { conversationId, requestId }, turn: { caller } }: Job,
  signal: AbortSignal,
): Promise<"recorded" | "unstoppable" | "unheard"> {
  const control = { signal, mayRetry: () => false };
  const end = await runTurn({ caller, conversationId, cancel: requestId }, () => undefined, control);
  if (end.type !== "error") return "recorded";
  return end.code === "invalid_request" ? "unstoppable" : "unheard";
}

/**
 * Makes sure that a turn which nobody listens to starts no more calls. Until then its conversation must stay
 * locked: a message that was sent again would not know of those calls, and could repeat them.
 */
export async function stopLostTurn({ timing }: Chat, runTurn: RunTurn, job: Job): Promise<void> {
  while (Date.now() < job.ticket.deadline) {
    if ((await askToStop(runTurn, job, AbortSignal.timeout(ATTEMPT_MS))) !== "unheard") return;
    await sleep(timing.pollMs);
  }
}
