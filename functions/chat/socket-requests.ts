import { admitRequest, type Arrival } from "./admit-request";
import { cancelRequest } from "./cancel-request";
import { failure, type Chat, type Job } from "./chat";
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
