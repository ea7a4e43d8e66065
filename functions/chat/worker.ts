import { failure, type Chat, type Job } from "./chat";
import { finish } from "./final-frame";
import { runJob } from "./job";
import { logFailure } from "./log";
import { stopLostTurn } from "./stop-turn";
import type { RunTurn } from "./turn-runner";

/** Runs the requests that the router queues. */
export function createWorker(chat: Chat, runTurn: RunTurn) {
  return async (job: Job): Promise<void> => {
    await runJob(chat, runTurn, job);
  };
}

/** Lambda calls this with each job whose worker crashed, timed out or never ran. */
export function createRecovery(chat: Chat, runTurn: RunTurn) {
  return async ({ requestPayload: job }: { requestPayload: Job }): Promise<void> => {
    const { ticket } = job;
    logFailure("worker lost", "", ticket.requestId);
    const neverStarted = await chat.requests.start(ticket).catch(() => undefined);
    if (!neverStarted) await stopLostTurn(chat, runTurn, job);
    await finish(chat, ticket, failure("failed", ticket.requestId));
  };
}
