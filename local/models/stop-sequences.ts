/** Where the first stop sequence starts, or Infinity. */
export function firstStop(text: string, stops: readonly string[] = []): number {
  return Math.min(...stops.map((stop) => text.indexOf(stop)).filter((index) => index >= 0));
}

/** How much of an unfinished text is sure to stay: it ends before a stop sequence, or what may become one. */
export function settledLength(text: string, stops: readonly string[] = []): number {
  const longest = Math.max(0, ...stops.map((stop) => stop.length));
  let end = Math.max(0, text.length - longest);
  while (end < text.length && !stops.some((stop) => stop.startsWith(text.slice(end)))) end++;
  return Math.min(end, firstStop(text, stops));
}
