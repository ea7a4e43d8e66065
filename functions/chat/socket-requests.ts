import { admitRequest, type Arrival } from "./admit-request";
import { cancelRequest } from "./cancel-request";
import { failure, type Chat, type Job } from "./chat";
import { ownerOf } from "./connections";
import { collect, deliver, endIfOverdue, finish } from "./final-frame";
import { logFailure } from "./log";
import type { RequestName, RequestRecord, Ticket } from "./requests";

/** Queues a job for a worker. */
export type Dispatch = (job: Job) => Promise<unknown>;

export async function startOnSocket(
  chat: Chat,
  dispatch: Dispatch,
  arrival: Required<Arrival>,
): Promise<void> {
  const { connectionId } = arrival;
  const verdict = await admitRequest(chat, arrival);
  if (verdict.type === "repeated") await resumeOnSocket(chat, verdict.name, connectionId);
  if (verdict.type !== "admitted") return;
  const { ticket } = verdict.job;
  await chat.send(connectionId, { type: "accepted", requestId: ticket.requestId });
  try {
    await dispatch(verdict.job);
  } catch (error) {
    logFailure("launch", error, ticket.requestId);
    await endUnlessStarted(chat, ticket, "failed");
  }
}

/** Either this finds the final frame, or whoever stores that frame finds this connection. */
export async function resumeOnSocket(chat: Chat, name: RequestName, connectionId: string): Promise<void> {
  const record = await chat.requests.note(name, { connectionId });
  if (await unfinished(chat, name, record, connectionId)) {
    await chat.send(connectionId, { type: "accepted", requestId: name.requestId });
  }
}

export async function cancelOnSocket(chat: Chat, name: RequestName, connectionId: string): Promise<void> {
  const record = await unfinished(chat, name, await cancelRequest(chat, name, connectionId), connectionId);
  if (record) await endUnlessStarted(chat, record.ticket, "cancelled");
}

/**
 * For a frame that could not be handled. Its request may be running from an earlier copy, or may hold its
 * conversation, so a known one ends only through the table, and only if no worker has it.
 */
export async function failIfKnown(chat: Chat, connectionId: string, requestId: string): Promise<boolean> {
  const identity = await ownerOf(chat.table, connectionId);
  const record = identity && (await chat.requests.find({ callerId: identity.caller.id, requestId }));
  if (record) await endUnlessStarted(chat, record.ticket, "failed");
  return record !== undefined;
}

/** The record of a request that is under way. For any other, the connection is sent a final frame. */
async function unfinished(
  chat: Chat,
  { requestId }: RequestName,
  record: RequestRecord | undefined,
  connectionId: string,
): Promise<RequestRecord | undefined> {
  const final = record ? await collect(chat, record) : failure("unknown_request", requestId);
  if (final) await deliver(chat, connectionId, final);
  else if (record && !(await endIfOverdue(chat, record))) return record;
  return undefined;
}

/** A worker may have the job even so. Only one of the two can start it, and that one ends it. */
async function endUnlessStarted(chat: Chat, ticket: Ticket, code: "failed" | "cancelled"): Promise<void> {
  if (await chat.requests.start(ticket)) await finish(chat, ticket, failure(code, ticket.requestId));
}
