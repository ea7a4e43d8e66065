import type { TracePart } from "../../bedrock/trace";
import type { TurnEnd, TurnRequest } from "../protocol/turn";
import { failure, finish, type Chat, type Job } from "./chat";
import type { FinalFrame } from "./frames";
import { logFailure } from "./log";
import { progressOf } from "./progress";
import type { Ticket } from "./requests";

export type RunTurn = (turn: TurnRequest, onTrace: (trace: TracePart) => Promise<void>) => Promise<TurnEnd>;

/** Runs one turn, and tells the client how it goes. Lambda may deliver a job twice, or late. */
export function createWorker(chat: Chat, runTurn: RunTurn) {
  return async ({ ticket, turn }: Job): Promise<void> => {
    const record = await chat.requests.start(ticket);
    if (!record) return;
    if (Date.now() > ticket.startBy) {
      await finish(chat, ticket, failure("timeout", ticket.requestId));
      return;
    }
    const end = await runTurn(turn, progressReporter(chat, ticket, record.connectionId));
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
  return async (trace: TracePart): Promise<void> => {
    const progress = progressOf(trace);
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
  const { reply, text, outcome, citations } = end;
  return { type: "reply", requestId, conversationId, reply, text, outcome, citations };
}
