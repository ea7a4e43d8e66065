import { admitRequest } from "../chat/admit-request";
import { cancelRequest } from "../chat/cancel-request";
import { failure, type Job } from "../chat/chat";
import { awaitFinal, finish } from "../chat/final-frame";
import type { ClientFrame, FinalFrame, WholeFrame } from "../chat/frames";
import { runJob } from "../chat/job";
import type { Call } from "./route";

/**
 * Does what a frame asks, and gives the final frame. A new turn runs in this invocation, with no queue.
 * Unless the request is refused, `onFrame` first gets `accepted`, then progress and drafts.
 */
export async function serveFrame(
  { chat, runTurn, identity, responder: { gone } }: Call,
  frame: Exclude<ClientFrame, { type: "ping" }>,
  onFrame: (frame: WholeFrame) => unknown,
): Promise<FinalFrame> {
  const { requestId } = frame;
  const name = { callerId: identity.caller.id, requestId };
  const accept = () => void onFrame({ type: "accepted", requestId });
  // No recovery function stands behind this one, so a job that breaks is ended here.
  const run = (job: Job) =>
    runJob(chat, runTurn, job, { onFrame, gone }).catch(async (error: unknown) => {
      await finish(chat, job.ticket, failure("failed", requestId));
      throw error;
    });

  if (frame.type === "resume" || frame.type === "cancel") {
    const record = await (frame.type === "cancel" ? cancelRequest(chat, name) : chat.requests.find(name));
    if (!record) return failure("unknown_request", requestId);
    accept();
  } else {
    const verdict = await admitRequest(chat, { identity, frame });
    if (verdict.type === "refused") return verdict.frame;
    accept();
    const final = verdict.type === "admitted" && (await run(verdict.job));
    if (final) return final;
  }
  return awaitFinal(chat, name, gone);
}
