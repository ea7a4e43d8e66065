import { Cancelled } from "../protocol/failure";
import { poll } from "../protocol/polling";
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
  async function look(): Promise<true | undefined> {
    for await (const { value } of store.newestFirst(listOf(sessionId, requestId))) if (value) return true;
    return undefined;
  }
  // A look that fails is made up for by the next.
  poll(() => look().catch(() => undefined), POLL_MS, over).then(
    () => controller.abort(new Cancelled()),
    () => undefined,
  );
  return controller.signal;
}

function listOf(sessionId: string, requestId: string): string {
  return `cancel#${sessionId}#${requestId}`;
}
