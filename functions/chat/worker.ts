import type { AgentEvent, OnEvent } from "../protocol/events";
import type { TurnEnd, TurnRequest } from "../protocol/turn";
import { failure, finish, type Chat, type Job } from "./chat";
import type { FinalFrame } from "./frames";
import { logFailure } from "./log";
import { progressOf } from "./progress";
import type { Ticket } from "./requests";

export type RunTurn = (turn: TurnRequest, onEvent: OnEvent) => Promise<TurnEnd>;

/** Runs one turn, and tells the client how it goes. Lambda may deliver a job twice, or late. */
export function createWorker(chat: Chat, runTurn: RunTurn) {
  return async ({ ticket, turn }: Job): Promise<void> => {
    const record = await chat.requests.start(ticket);
    if (!record) return;
    if (Date.now() > ticket.startBy) {
      await finish(chat, ticket, failure("timeout", ticket.requestId));
      return;
    }
    const report = progressReporter(chat, ticket, record.connectionId);
    let reported = Promise.resolve();
    const end = await runTurn(turn, (event) => void (reported = reported.then(() => report(event))));
    await reported;
    if (end.type === "error") logFailure(`turn ${end.code}`, end.detail ?? "", ticket.requestId);
    await finish(chat, ticket, finalFrame(ticket, end));
  };
}

/** Lambda calls this with each job whose worker crashed, timed out or never ran. */
export function createRecovery(chat: Chat) {
  return async ({ requestPayload: { ticket } }: { requestPayload: Job }): Promise<void> => {
    logFailure("worker lost", "", ticket.requestId);
    await finish(chat, ticket, failure("failed", ticket.requestId));
  };
}

function progressReporter(chat: Chat, ticket: Ticket, firstConnectionId: string) {
  let connectionId = firstConnectionId;
  return async (event: AgentEvent): Promise<void> => {
    const progress = progressOf(event);
    if (!progress) return;
    const frame = { type: "progress", requestId: ticket.requestId, ...progress } as const;
    if (await chat.send(connectionId, frame)) return;
    // The client may have come back on another connection. Progress is not worth failing a turn for.
    const record = await chat.requests.find(ticket).catch(() => undefined);
    if (!record || record.connectionId === connectionId) return;
    connectionId = record.connectionId;
    await chat.send(connectionId, frame);
  };
}

/** Names each field that a client may see, so that one added to a turn's end stays private. */
function finalFrame({ requestId, conversationId }: Ticket, end: TurnEnd): FinalFrame {
  if (end.type === "error") return { type: "error", requestId, code: end.code, message: end.message };
  if (end.type === "ended") return { type: "ended", requestId, conversationId };
  if (end.type === "paused") return failure("failed", requestId);
  const { reply, text, outcome, citations } = end;
  return { type: "reply", requestId, conversationId, reply, text, outcome, citations };
}
