import { setTimeout as sleep } from "node:timers/promises";
import type { OnEvent } from "../protocol/events";
import { poll } from "../protocol/polling";
import type { TurnEnd } from "../protocol/turn";
import { failure, type Chat, type Job } from "./chat";
import type { RequestRecord } from "./requests";
import type { RunTurn } from "./turn-runner";

interface Audience {
  onEvent: OnEvent;
  /** Gets the request's record each time that it is read. */
  onRecord(record: RequestRecord): void;
  hasClient(): Promise<boolean>;
}

/** Runs a turn, and stops it when it is cancelled, or when it streams and its client has been away too long. */
export async function superviseTurn(
  { requests, timing, spending }: Chat,
  runTurn: RunTurn,
  { ticket, turn }: Job,
  audience: Audience,
): Promise<TurnEnd> {
  const { requestId, conversationId } = ticket;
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
      const request = { caller: turn.caller, conversationId, cancel: requestId };
      const end = await runTurn(request, () => undefined, { signal, mayRetry: () => false });
      if (end.type === "error" && end.code === "invalid_request") return spending ? running : cancelled;
      await sleep(timing.pollMs, undefined, { signal });
    }
  }

  const mayRetry = () => !state.stopping && Date.now() < ticket.startBy;
  try {
    const running = runTurn({ ...turn, requestId }, audience.onEvent, { signal, mayRetry });
    const end = await Promise.race([running, stopWhenDue(running)]);
    return state.stopping && end.type === "error" && end.code === "throttled" ? cancelled : end;
  } finally {
    over.abort();
  }
}
