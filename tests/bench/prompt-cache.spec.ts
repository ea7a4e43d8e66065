import assert from "node:assert/strict";
import { PromptCache } from "./peers/prompt-cache";

const POINT = { cachePoint: { type: "default" } };
const tokens = (count: number, letter = "a") => ({ text: letter.repeat(count * 4) });

describe("the peers benchmark's prompt cache", () => {
  it("reads the longest prefix that was written, writes up to the last point, and caches nothing short", () => {
    const cache = new PromptCache();
    const bill = (system: object[], ...content: object[]) => {
      const { cacheReadTokens, cacheWriteTokens, inputTokens } = cache.bill({
        system,
        messages: [{ content }],
      });
      return [cacheReadTokens, cacheWriteTokens, inputTokens];
    };
    const system = [tokens(2000), POINT];
    assert.deepEqual(bill(system, tokens(10), POINT, tokens(5)), [0, 2010, 5]);
    assert.deepEqual(bill(system, tokens(10), tokens(30), POINT), [2010, 30, 0]);
    assert.deepEqual(bill(system, tokens(10, "b"), POINT), [2000, 10, 0]);
    assert.deepEqual(bill([tokens(2000, "b"), POINT], tokens(10)), [0, 2000, 10]);
    assert.deepEqual(bill([tokens(1000), POINT], tokens(10)), [0, 0, 1010]);
  });
});
