import { TimeLimitPassed } from "./turn-error";

/** A turn's time limit. It holds even over work that ignores the signal, such as a hook that hangs. */
export class Deadline {
  private readonly controller = new AbortController();
  private readonly timer: NodeJS.Timeout;
  private readonly passed: Promise<never>;
  readonly signal = this.controller.signal;

  constructor(seconds: number) {
    const error = new TimeLimitPassed(seconds);
    this.timer = setTimeout(() => this.controller.abort(error), seconds * 1000);
    this.passed = new Promise((_, reject) => this.signal.addEventListener("abort", () => reject(error)));
    this.passed.catch(() => undefined);
  }

  within<Result>(work: Promise<Result>): Promise<Result> {
    return Promise.race([this.passed, work]);
  }

  /** Also drops any request that is still open, as InvokeAgent's is when a turn is stopped. */
  close(): void {
    clearTimeout(this.timer);
    this.controller.abort();
  }
}
