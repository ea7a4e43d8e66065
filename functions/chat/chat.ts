import type { OnEvent } from "../protocol/events";
import { FRAME_MS } from "../protocol/limits";
import type { TurnRequest } from "../protocol/turn";
import type { Admission } from "./admission";
import type { Allowance } from "./allowances";
import type { ErrorFrame, FinalFrame } from "./frames";
import type { Requests, Ticket } from "./requests";
import type { ChatOptions } from "./settings";
import type { Send } from "./sockets";
import type { Table } from "./table";

/** What every function behind a front door works with. */
export interface Chat {
  options: ChatOptions;
  table: Table;
  requests: Requests;
  admission: Admission;
  send: Send;
  timing: typeof TIMING;
  observer?: RequestObserver;
  /** Set when there is a cap in dollars. */
  spending?: Spending;
}

export const TIMING = {
  frameMs: FRAME_MS,
  /** How often a running request's record is read, for a cancellation or a client that is back. */
  pollMs: 1_000,
  /** How long a streaming client may be away before its turn is stopped. */
  graceMs: 10_000,
};

/** An admitted request, ready to run. */
export interface Job {
  ticket: Ticket;
  turn: TurnRequest;
}

/** Hears of requests through either door, while each holds its conversation's lock. */
export interface RequestObserver {
  /** If this fails, so does the request. */
  admitted(job: Job): Promise<void>;
  /** Once for each request that was not refused, before its client is told. A failure is only logged. */
  settled(ticket: Ticket, frame: FinalFrame): Promise<void>;
}

export type Payer = "caller" | "stack";

export interface Spending {
  /** Has room until the day's cap is reached. Undefined when this payer has no cap. */
  allowance(ticket: Ticket, payer: Payer): Allowance | undefined;
  /** Counts a request's cost from its events. `close` resolves once that is stored, and never rejects. */
  meter(ticket: Ticket): { onEvent: OnEvent; close(): Promise<void> };
}

const FAILURES = {
  failed: "The turn failed. Try again.",
  timeout: "The turn did not finish in time. Try again.",
  cancelled: "The turn was cancelled.",
  token_expired: "The token has expired. Connect again with a new one.",
  unknown_request: "No such request is known. It never arrived, or its reply is no longer kept.",
  invalid_request: "This `requestId` belongs to an earlier, different request. Use a new one.",
} satisfies Partial<Record<ErrorFrame["code"], string>>;

export function failure(code: keyof typeof FAILURES, requestId: string): ErrorFrame {
  return { type: "error", requestId, code, message: FAILURES[code] };
}
