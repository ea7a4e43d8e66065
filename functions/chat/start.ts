import type { TurnRequest } from "../protocol/turn";
import { failure, finish, type Chat, type Job } from "./chat";
import type { EndFrame, MessageFrame } from "./frames";
import type { Identity } from "./identity";
import { logFailure } from "./log";
import { MAX_QUEUE_SECONDS } from "./options";
import type { Ticket } from "./requests";
import { resumeRequest } from "./resume";
import { digest } from "./table";

/** Queues a job for a worker. */
export type Dispatch = (job: Job) => Promise<unknown>;

interface Arrival {
  connectionId: string;
  identity: Identity;
  frame: MessageFrame | EndFrame;
}

export async function startRequest(chat: Chat, dispatch: Dispatch, arrival: Arrival): Promise<void> {
  const { connectionId, identity, frame } = arrival;
  const { requestId, conversationId } = frame;
  const turn = turnOf(arrival);
  const fingerprint = digest([conversationId, turn.message]);
  const now = Date.now();
  const startBy = now + MAX_QUEUE_SECONDS * 1000;
  const deadline = startBy + chat.options.workerSeconds * 1000;
  const ticket: Ticket = { callerId: identity.caller.id, requestId, conversationId, startBy, deadline };

  // An expired token claims nothing, so the same request can be sent again with a new one.
  const expired = identity.validUntil !== undefined && identity.validUntil <= now;
  if (!expired && (await chat.requests.claim(ticket, fingerprint, connectionId))) {
    return launch(chat, dispatch, { ticket, turn }, connectionId);
  }
  const earlier = await chat.requests.find(ticket);
  if (earlier?.fingerprint === fingerprint) return resumeRequest(chat, ticket, connectionId);
  await chat.send(connectionId, failure(expired ? "token_expired" : "invalid_request", requestId));
}

async function launch(chat: Chat, dispatch: Dispatch, job: Job, connectionId: string): Promise<void> {
  const { ticket } = job;
  try {
    const refusal = await chat.admission.admit(ticket);
    if (refusal) {
      await finish(chat, ticket, refusal);
      return;
    }
    await chat.send(connectionId, { type: "accepted", requestId: ticket.requestId });
    await dispatch(job);
  } catch (error) {
    logFailure("launch", error, ticket.requestId);
    await finish(chat, ticket, failure("failed", ticket.requestId));
  }
}

function turnOf({ identity: { caller }, frame }: Arrival): TurnRequest {
  const { conversationId } = frame;
  if (frame.type === "end") return { caller, conversationId, endConversation: true };
  return { caller, conversationId, message: frame.message, timeZone: frame.timeZone };
}
