import type { TurnRequest } from "../protocol/turn";
import type { Admission } from "./admission";
import type { ErrorFrame, FinalFrame } from "./frames";
import { logFailure } from "./log";
import type { ChatOptions } from "./options";
import type { Requests, Ticket } from "./requests";
import type { Send } from "./sockets";
import type { Table } from "./table";

/** What the router, the worker and the recovery function all work with. */
export interface Chat {
  options: ChatOptions;
  table: Table;
  requests: Requests;
  admission: Admission;
  send: Send;
}

/** What the router gives the worker. */
export interface Job {
  ticket: Ticket;
  turn: TurnRequest;
}

/** Ends a request. Of all who try, only the first is heard, and the others get false. */
export async function finish(chat: Chat, ticket: Ticket, frame: FinalFrame): Promise<boolean> {
  // A client may send its next message the moment it has this frame.
  await chat.admission
    .release(ticket)
    .catch((error: unknown) => logFailure("release", error, ticket.requestId));
  const record = await chat.requests.settle(ticket, frame);
  if (record) await deliver(chat, record.connectionId, frame);
  return record !== undefined;
}

export async function deliver({ send }: Chat, connectionId: string, frame: FinalFrame): Promise<void> {
  if (frame.type === "reply") {
    await send(connectionId, { type: "text", requestId: frame.requestId, text: frame.text });
  }
  await send(connectionId, frame);
}

const FAILURES = {
  failed: "The turn failed. Try again.",
  timeout: "The turn did not finish in time. Try again.",
  token_expired: "The token has expired. Connect again with a new one.",
  unknown_request: "No such request is known. It never arrived, or its reply is no longer kept.",
  invalid_request: "This `requestId` belongs to an earlier, different request. Use a new one.",
} satisfies Partial<Record<ErrorFrame["code"], string>>;

export function failure(code: keyof typeof FAILURES, requestId: string): ErrorFrame {
  return { type: "error", requestId, code, message: FAILURES[code] };
}
