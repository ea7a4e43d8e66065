import type { AgentEvent } from "../protocol/events";
import type { TurnEnd } from "../protocol/turn";
import { failure, type Chat, type Job } from "./chat";
import { announce, finish, settle } from "./final-frame";
import type { FinalFrame, InterimFrame } from "./frames";
import { logFailure } from "./log";
import { Outbox } from "./outbox";
import { progressOf } from "./progress";
import type { Ticket } from "./requests";
import { SocketFeed } from "./socket-feed";
import { superviseTurn } from "./supervisor";
import type { RunTurn } from "./turn-runner";

/** A client that is served by the invocation that runs its request. */
export interface DirectClient {
  /** Gets progress and drafts in order. Until the turn ends, the next waits for its promise, which must not reject. */
  onFrame: (frame: InterimFrame) => unknown;
  /** Aborts when the client has left. */
  gone?: AbortSignal;
}

/**
 * Runs an admitted request, stores its final frame, and keeps any WebSocket that asks after it informed.
 * Undefined when someone else has started or ended the request: Lambda may deliver a job twice.
 */
export async function runJob(
  chat: Chat,
  runTurn: RunTurn,
  job: Job,
  direct?: DirectClient,
): Promise<FinalFrame | undefined> {
  const { ticket, turn } = job;
  const record = await chat.requests.start(ticket);
  if (!record) return undefined;
  if (record.cancelled || Date.now() > ticket.startBy) {
    const frame = failure(record.cancelled ? "cancelled" : "timeout", ticket.requestId);
    return (await finish(chat, ticket, frame)) ? frame : undefined;
  }

  const socket = new SocketFeed(chat, record, turn.stream === true);
  const outbox = direct && new Outbox(direct.onFrame, chat.timing.frameMs);
  const meter = chat.spending?.meter(ticket);
  const end = await superviseTurn(chat, runTurn, job, {
    onEvent(event) {
      meter?.onEvent(event);
      const frame = interimFrame(job, event);
      if (!frame) return;
      socket.add(frame);
      outbox?.add(frame);
    },
    onRecord: (latest) => socket.follow(latest),
    hasClient: async () => (direct !== undefined && !direct.gone?.aborted) || socket.isConnected(),
  });
  if (end.type === "error" && end.code !== "cancelled") {
    logFailure(`turn ${end.code}`, end.detail ?? "", ticket.requestId);
  }

  // Before the conversation is freed, so that its next message meets this one's cost.
  await meter?.close();
  const frame = finalFrame(ticket, end);
  outbox?.flush();
  const [settled] = await Promise.all([settle(chat, ticket, frame), socket.drain()]);
  if (!settled) return undefined;
  await announce(chat, settled, frame);
  return frame;
}

// These two name each field that a client may see, so that one added to an event or an end stays private.

function interimFrame({ ticket: { requestId }, turn }: Job, event: AgentEvent): InterimFrame | undefined {
  const progress = progressOf(event);
  if (progress) return { type: "progress", requestId, ...progress };
  if (!turn.stream) return undefined;
  if (event.type === "delta") return { type: "delta", requestId, text: event.text };
  if (event.type === "partial") return { type: "partial", requestId, reply: event.reply };
  return event.type === "reset" ? { type: "reset", requestId } : undefined;
}

function finalFrame({ requestId, conversationId }: Ticket, end: TurnEnd): FinalFrame {
  if (end.type === "error") return { type: "error", requestId, code: end.code, message: end.message };
  if (end.type === "ended") return { type: "ended", requestId, conversationId };
  if (end.type === "paused") {
    const calls = end.calls.map(({ id, tool, arguments: given, needs }) => ({
      id,
      tool,
      arguments: given,
      needs,
    }));
    return { type: "paused", requestId, conversationId, expiresAt: end.expiresAt, calls };
  }
  const { reply, text, outcome, citations } = end;
  return { type: "reply", requestId, conversationId, reply, text, outcome, citations };
}
