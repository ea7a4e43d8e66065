import { setTimeout as sleep } from "node:timers/promises";
import { Cancelled } from "../protocol/failure";
import { daysFromNow, type RecordStore } from "../store/record-store";

/** Lambda does not tell a function that its caller has left, so a running turn looks in the store this often. */
const POLL_MS = 500;

export async function recordCancellation(
  store: RecordStore,
  sessionId: string,
  requestId: string,
): Promise<void> {
  await store.put(listOf(sessionId, requestId), { key: "cancelled", value: true }, daysFromNow(1 / 24));
}

/** Aborts once the request has been cancelled. The looking ends when `over` aborts. */
export function cancellationOf(
  store: RecordStore,
  sessionId: string,
  requestId: string,
  over: AbortSignal,
): AbortSignal {
  const controller = new AbortController();
  async function look(): Promise<void> {
    for await (const { value } of store.newestFirst(listOf(sessionId, requestId)))
      if (value) controller.abort(new Cancelled());
  }
  async function keepLooking(): Promise<void> {
    while (!controller.signal.aborted) {
      // A look that fails is made up for by the next.
      await look().catch(() => undefined);
      await sleep(POLL_MS, undefined, { signal: over });
    }
  }
  keepLooking().catch(() => undefined);
  return controller.signal;
}

function listOf(sessionId: string, requestId: string): string {
  return `cancel#${sessionId}#${requestId}`;
}
