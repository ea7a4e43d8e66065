/** Stops waiting when the signal aborts, even for work that ignores it, such as a hook that hangs. */
export function unlessAborted<Value>(work: Value | Promise<Value>, signal?: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason as Error);
    signal?.addEventListener("abort", abort);
    void Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener("abort", abort));
    if (signal?.aborted) abort();
  });
}
