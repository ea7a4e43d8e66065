import { setTimeout as sleep } from "node:timers/promises";
import type { OnEvent } from "../protocol/events";
import { poll } from "../protocol/polling";
import type { TurnEnd } from "../protocol/turn";
import type { InvocationEnd } from "../turn/invoke";
import { failure, type Chat, type Job } from "./chat";
import type { RequestRecord } from "./requests";
import { askToStop, stopLostTurn } from "./stop-turn";
import type { RunTurn } from "./turn-runner";

interface Audience {
  onEvent: OnEvent;
  /** Gets the request's record each time that it is read. */
  onRecord(record: RequestRecord): void;
  hasClient(): Promise<boolean>;
}

/** Runs a turn, and stops it when it is cancelled, or when it streams and its client has been away too long. */
export async function superviseTurn(
  chat: Chat,
  runTurn: RunTurn,
  job: Job,
  audience: Audience,
): Promise<TurnEnd> {
  const { requests, timing, spending } = chat;
  const { ticket, turn } = job;
  const { requestId } = ticket;
  const cancelled: TurnEnd = { ...failure("cancelled", requestId), code: "cancelled" };
  const over = new AbortController();
  const { signal } = over;
  const state = { stopping: false, attendedAt: Date.now() };

  async function shouldStop(): Promise<boolean> {
    // A record that cannot be read may hold a client's return, so nothing is decided without it.
    const record = await requests.find(ticket).catch(() => undefined);
    if (!record || signal.aborted) return false;
    audience.onRecord(record);
    if (record.cancelled) return true;
    if (!turn.stream) return false;
    if (await audience.hasClient()) {
      state.attendedAt = Date.now();
      return false;
    }
    return Date.now() - Math.max(state.attendedAt, record.awaitedAt ?? 0) > timing.graceMs;
  }

  /**
   * Resolves only for a turn that cannot be stopped, such as one on Classic. That one is left to itself,
   * unless its cost must be counted.
   */
  async function stopWhenDue(running: Promise<TurnEnd>): Promise<TurnEnd> {
    await sleep(timing.pollMs, undefined, { signal });
    await poll(async () => (await shouldStop()) || undefined, timing.pollMs, signal);
    state.stopping = true;
    // Asked again and again, since a request to stop can fail, or overtake the turn.
    for (;;) {
      signal.throwIfAborted();
      if ((await askToStop(runTurn, job, signal)) === "unstoppable") return spending ? running : cancelled;
      await sleep(timing.pollMs, undefined, { signal });
    }
  }

  const mayRetry = () => !state.stopping && Date.now() < ticket.startBy;
  const running = runTurn({ ...turn, requestId }, audience.onEvent, { signal, mayRetry });
  const end: InvocationEnd = await Promise.race([running, stopWhenDue(running)]).finally(() => over.abort());
  if (end.mayRunOn) await stopLostTurn(chat, runTurn, job);
  return state.stopping && end.type === "error" && end.code === "throttled" ? cancelled : end;
}
