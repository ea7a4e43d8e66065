import type { Turn } from "../context";
import { decide } from "./orchestration";

/** ORCHESTRATION's first call only says what to do next, so it can start before the verdict. */
export async function decideMeanwhile(turn: Turn, cleared: Promise<void>): Promise<undefined> {
  const refused = new AbortController();
  cleared.catch(() => refused.abort(new Error("The message did not pass PRE_PROCESSING.")));
  const early = { ...turn, cleared, unwanted: AbortSignal.any([refused.signal, turn.unwanted ?? []].flat()) };
  for (const outcome of await Promise.allSettled([cleared, decide(early)])) {
    if (outcome.status === "rejected") throw outcome.reason;
  }
  turn.memories = early.memories;
  return undefined;
}
