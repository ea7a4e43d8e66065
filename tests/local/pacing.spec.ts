import assert from "node:assert/strict";
import { setImmediate as nextTurn } from "node:timers/promises";
import { paced } from "../../local/server/pacing";

describe("the local server's pacing", () => {
  it("begins work in order, eight pieces in each turn of the event loop", async () => {
    // Work of other tests may still count.
    await nextTurn().then(nextTurn);
    const begun: number[] = [];
    const pieces = Array.from({ length: 20 }, (_, piece) => piece);
    for (const piece of pieces) void paced().then(() => begun.push(piece));
    await Promise.resolve();
    const counts = [begun.length];
    while (begun.length < pieces.length) counts.push(await nextTurn().then(() => begun.length));
    assert.deepEqual([counts, begun], [[8, 16, 20], pieces]);
  });
});
