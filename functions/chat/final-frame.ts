import { setTimeout as sleep } from "node:timers/promises";
import { failure, type Chat } from "./chat";
import type { FinalFrame } from "./frames";
import { logFailure } from "./log";
import type { RequestName, RequestRecord, Ticket } from "./requests";

/** Ends a request, and tells its sockets. Of all who try, only the first is heard, and the others get false. */
export async function finish(chat: Chat, ticket: Ticket, frame: FinalFrame): Promise<boolean> {
  const record = await settle(chat, ticket, frame);
  if (record) await announce(chat, record, frame);
  return record !== undefined;
}

/** Stores the final frame and frees the conversation. Undefined when the request had already ended. */
export async function settle(
  chat: Chat,
  ticket: Ticket,
  frame: FinalFrame,
): Promise<RequestRecord | undefined> {
  const record = await chat.requests.settle(ticket, frame);
  if (record) {
    await chat.observer
      ?.settled(ticket, frame)
      .catch((error: unknown) => logFailure("observe", error, ticket.requestId));
  }
  await release(chat, ticket);
  return record;
}

/** Sends a final frame to each connection that waits for it. */
export async function announce(chat: Chat, record: RequestRecord, frame: FinalFrame): Promise<void> {
  for (const connectionId of new Set([record.connectionId, record.cancelled?.connectionId])) {
    if (connectionId) await deliver(chat, connectionId, frame);
  }
}

export async function deliver({ send }: Chat, connectionId: string, frame: FinalFrame): Promise<void> {
  if (frame.type === "reply") {
    await send(connectionId, { type: "text", requestId: frame.requestId, text: frame.text });
  }
  await send(connectionId, frame);
}

/** The stored final frame, if there is one yet. */
export async function collect(chat: Chat, record: RequestRecord): Promise<FinalFrame | undefined> {
  const final = await chat.requests.finalFrame(record);
  // Its client may send the next message at once, and whoever stored it may not have freed the conversation.
  if (final && record.ticket.deadline > Date.now()) await release(chat, record.ticket);
  return final;
}

/** Ends a request whose worker is gone, though Lambda never reported it. False while there is still time. */
export async function endIfOverdue(chat: Chat, { ticket }: RequestRecord): Promise<boolean> {
  if (ticket.deadline >= Date.now()) return false;
  await finish(chat, ticket, failure("timeout", ticket.requestId));
  return true;
}

/** Waits for a request that runs elsewhere, and counts as its client meanwhile. It rejects when `signal` aborts. */
export async function awaitFinal(chat: Chat, name: RequestName, signal?: AbortSignal): Promise<FinalFrame> {
  // Not `poll`: its wait after one slow look could outlast the grace period, and the turn would be stopped.
  for (;;) {
    const record = await chat.requests.note(name, { awaitedAt: Date.now() });
    if (!record) return failure("unknown_request", name.requestId);
    const final = await collect(chat, record);
    if (final) return final;
    if (!(await endIfOverdue(chat, record))) await sleep(chat.timing.pollMs / 2, undefined, { signal });
  }
}

/** What is not freed lapses by itself, so a failure here does not hold back the reply. */
async function release(chat: Chat, ticket: Ticket): Promise<void> {
  await chat.admission
    .release(ticket)
    .catch((error: unknown) => logFailure("release", error, ticket.requestId));
}
