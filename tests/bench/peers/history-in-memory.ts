/** It costs nothing, and lasts only while every message reaches the same process. */
export function historyInMemory() {
  let kept = [];
  return { load: () => kept, save: (_, messages) => void (kept = messages) };
}
