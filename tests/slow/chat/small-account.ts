import { mock } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Functions } from "../../../local/lambda/functions";
import { ServiceError } from "../../../local/services/errors";

/** Gives this process's local Lambdas a shared quota. Past it a call is throttled, and a queued event waits. */
export function limitConcurrency(slots: number) {
  const account = { running: 0, throttled: 0, restore: () => limited.mock.restore() };
  const { start } = Functions.prototype;
  const limited = mock.method(
    Functions.prototype,
    "start",
    function (this: Functions, ...call: Parameters<typeof start>) {
      if (account.running < slots) {
        const ended = start.apply(this, call);
        account.running++;
        return ended.finally(() => account.running--);
      }
      account.throttled++;
      if (call[3]?.background) return sleep(1000).then(() => this.start(...call));
      throw new ServiceError("TooManyRequestsException", "Rate Exceeded.");
    },
  );
  return account;
}
