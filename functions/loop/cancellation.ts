import { setTimeout as sleep } from "node:timers/promises";
import { Cancelled } from "../protocol/failure";
import { poll } from "../protocol/polling";
import { daysFromNow, type RecordStore } from "../store/record-store";

/** Lambda does not tell a function that its caller has left, so a running turn looks in the store this often. */
const POLL_MS = 1000;

/** Whether one request has been cancelled, as the store has it. */
export class Cancellation {
  private readonly controller = new AbortController();
  /** Aborts once a look has found it so. */
  readonly signal = this.controller.signal;
  private readonly list: string;

  constructor(
    private readonly store: RecordStore,
    sessionId: string,
    requestId: string,
  ) {
    this.list = `cancel#${sessionId}#${requestId}`;
  }

  async record(): Promise<void> {
    await this.store.put(this.list, { key: "cancelled", value: true }, daysFromNow(1 / 24));
  }

  /** Looks now. It rejects if the request has been cancelled, or if the store cannot say. */
  readonly ruleOut = async (): Promise<void> => {
    for await (const { value } of this.store.newestFirst(this.list))
      if (value) this.controller.abort(new Cancelled());
    this.signal.throwIfAborted();
  };

  /** Keeps looking until `over` aborts. A look that fails is made up for by the next. */
  watch(over: AbortSignal): void {
    const look = async () => {
      await this.ruleOut().catch(() => undefined);
      return this.signal.aborted || undefined;
    };
    sleep(POLL_MS, undefined, { signal: over })
      .then(() => poll(look, POLL_MS, over))
      .catch(() => undefined);
  }
}
