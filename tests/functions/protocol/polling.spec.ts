import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { poll } from "../../../functions/protocol/polling";

describe("polling", () => {
  it("gives the first thing that is found", async () => {
    const sights = [undefined, undefined, 0, 1];
    assert.equal(await poll(async () => sights.shift(), 1, new AbortController().signal), 0);
  });

  it("leaves a slow store alone for longer than its interval", async () => {
    const over = new AbortController();
    let looks = 0;
    async function look() {
      looks++;
      await sleep(30);
      setTimeout(() => over.abort(), 100);
    }
    await assert.rejects(poll(look, 1, over.signal), { name: "AbortError" });
    assert.equal(looks, 1);
  });
});
