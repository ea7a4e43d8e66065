import assert from "node:assert/strict";
import { mock } from "node:test";
import { inBatches } from "../../../functions/loop/batches";

describe("text in batches", () => {
  afterEach(() => mock.timers.reset());

  it("goes on every 50 ms while pieces come, and the rest when they stall", () => {
    mock.timers.enable({ apis: ["Date", "setTimeout"] });
    const heard: string[] = [];
    const add = inBatches((text) => heard.push(text), 50);
    for (const piece of "abcdefghi") {
      add(piece);
      mock.timers.tick(20);
    }
    assert.deepEqual(heard, ["a", "bcd", "efg"]);
    mock.timers.tick(1000);
    assert.deepEqual(heard, ["a", "bcd", "efg", "hi"]);
  });
});
