/** Requests begun and pieces written in one turn of the event loop. */
const AT_ONCE = 8;

const waiting: (() => void)[] = [];
let begun = 0;

/**
 * Resolves when a piece of the server's work may begin, which on a quiet server is at once. Node accepts only one
 * connection in each turn of its event loop, so long turns would leave new clients waiting until they time out.
 */
export function paced(): Promise<void> {
  if (begun === AT_ONCE) return new Promise((begin) => waiting.push(begin));
  if (begun++ === 0) setImmediate(nextTurn);
  return Promise.resolve();
}

function nextTurn(): void {
  const next = waiting.splice(0, AT_ONCE);
  begun = next.length;
  if (begun > 0) setImmediate(nextTurn);
  for (const begin of next) begin();
}
