import type { TurnRequest } from "../protocol/turn";
import { failure, type Chat, type Job } from "./chat";
import { announce, finish } from "./final-frame";
import type { ErrorFrame, RequestFrame } from "./frames";
import type { Identity } from "./identity";
import { logFailure } from "./log";
import type { RequestName, Ticket } from "./requests";
import { MAX_QUEUE_SECONDS } from "./settings";
import { digest } from "./table";

export interface Arrival {
  identity: Identity;
  frame: RequestFrame;
  /** Set when it came over a WebSocket. */
  connectionId?: string;
}

export type Verdict =
  /** It is claimed and within the limits. It must now be run, or finished. */
  | { type: "admitted"; job: Job }
  /** The same request came before. */
  | { type: "repeated"; name: RequestName }
  /** This is its final frame. A WebSocket has been sent it. */
  | { type: "refused"; frame: ErrorFrame };

/** The one way in, for both front doors. */
export async function admitRequest(chat: Chat, arrival: Arrival): Promise<Verdict> {
  const { identity, connectionId } = arrival;
  const { requestId, conversationId } = arrival.frame;
  const turn = turnOf(arrival);
  const fingerprint = digest([conversationId, turn.answers ?? turn.message]);
  const now = Date.now();
  const startBy = now + MAX_QUEUE_SECONDS * 1000;
  const deadline = startBy + chat.options.workerSeconds * 1000;
  const ticket: Ticket = { callerId: identity.caller.id, requestId, conversationId, startBy, deadline };

  // An expired token claims nothing, so the same request can be sent again with a new one.
  const expired = identity.validUntil !== undefined && identity.validUntil <= now;
  if (!expired && (await chat.requests.claim(ticket, fingerprint, connectionId ?? null))) {
    return admitClaimed(chat, { ticket, turn });
  }
  const earlier = await chat.requests.find(ticket);
  if (earlier?.fingerprint === fingerprint) return { type: "repeated", name: ticket };
  const frame = failure(expired ? "token_expired" : "invalid_request", requestId);
  if (connectionId) await chat.send(connectionId, frame);
  return { type: "refused", frame };
}

async function admitClaimed(chat: Chat, job: Job): Promise<Verdict> {
  const { ticket } = job;
  try {
    const refusal = await refusalOf(chat, ticket);
    if (refusal) {
      const record = await chat.requests.settle(ticket, refusal);
      if (record) await announce(chat, record, refusal);
      return { type: "refused", frame: refusal };
    }
    await chat.observer?.admitted(job);
    return { type: "admitted", job };
  } catch (error) {
    logFailure("launch", error, ticket.requestId);
    const frame = failure("failed", ticket.requestId);
    await finish(chat, ticket, frame);
    return { type: "refused", frame };
  }
}

/** A request that has ended may have failed to free its conversation. The next one then does it. */
async function refusalOf({ admission, requests }: Chat, ticket: Ticket): Promise<ErrorFrame | undefined> {
  const refusal = await admission.admit(ticket);
  const requestId = refusal?.code === "conversation_busy" && (await admission.lockedBy(ticket));
  const holder = requestId ? await requests.find({ ...ticket, requestId }) : undefined;
  if (!holder?.final) return refusal;
  await admission.release(holder.ticket);
  return admission.admit(ticket);
}

function turnOf({ identity: { caller }, frame }: Arrival): TurnRequest {
  const { conversationId } = frame;
  if (frame.type === "end") return { caller, conversationId, endConversation: true };
  const request = { caller, conversationId, stream: frame.stream };
  if (frame.type === "answer") return { ...request, answers: frame.answers };
  return { ...request, message: frame.message, timeZone: frame.timeZone };
}
