/**
 * Passes text on at most every `ms`. The piece that comes after the wait takes the earlier ones with it, so a
 * timer has to wake the process only when the model stalls.
 */
export function inBatches(hear: (text: string) => void, ms: number): (piece: string) => void {
  let [gathered, passedAt] = ["", -Infinity];
  let stall: NodeJS.Timeout | undefined;
  function pass(): void {
    const text = gathered;
    clearTimeout(stall);
    [gathered, passedAt, stall] = ["", Date.now(), undefined];
    hear(text);
  }
  return (piece) => {
    gathered += piece;
    if (Date.now() - passedAt >= ms) pass();
    else stall ??= setTimeout(pass, 2 * ms).unref();
  };
}
