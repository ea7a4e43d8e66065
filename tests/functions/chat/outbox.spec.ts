import assert from "node:assert/strict";
import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { Outbox } from "../../../functions/chat/outbox";

const delta = (text: string): any => ({ type: "delta", text });

/** What a client shows after these frames. */
function shown(frames: any[]) {
  const state = { text: "", reply: undefined, steps: [] as number[] };
  for (const { type, text, reply, step } of frames) {
    if (type === "progress") state.steps.push(step);
    else if (type === "delta") state.text += text;
    else Object.assign(state, type === "reset" ? { text: "", reply: undefined } : { reply });
  }
  return state;
}

describe("an outbox", () => {
  it("sends the first word at once, and later ones together after a pause", async () => {
    const sent: [string, number][] = [];
    const outbox = new Outbox((frame: any) => sent.push([frame.text, performance.now()]), 50);
    outbox.add(delta("One"));
    await Promise.resolve();
    assert.equal(sent.length, 1);
    for (const word of [" two", " three"]) outbox.add(delta(word));
    await outbox.drain();
    assert.deepEqual(
      sent.map(([text]) => text),
      ["One", " two three"],
    );
    assert.ok(sent[1][1] - sent[0][1] >= 40);
  });

  it("holds one delta and one partial for a client that is stuck", async () => {
    const sent: any[] = [];
    let unstick!: () => void;
    const stuck = new Promise<void>((resolve) => (unstick = resolve));
    const outbox = new Outbox((frame) => (sent.push(frame), stuck), 0);
    outbox.add(delta("first"));
    await tick();
    for (let count = 1; count <= 10_000; count++)
      [delta("a"), { type: "partial", reply: count }].forEach((frame) => outbox.add(frame));
    unstick();
    await outbox.drain();
    assert.deepEqual(sent.slice(1), [delta("a".repeat(10_000)), { type: "partial", reply: 10_000 }]);
  });

  it("hands the rest to a client that is stuck when it is flushed, and nothing twice", async () => {
    const sent: any[] = [];
    const unstick: (() => void)[] = [];
    const outbox = new Outbox(
      (frame) => new Promise<void>((resolve) => (sent.push(frame), unstick.push(resolve))),
      0,
    );
    outbox.add(delta("a"));
    await tick();
    ["b", "c"].forEach((text) => outbox.add(delta(text)));
    outbox.flush();
    unstick.forEach((resolve) => resolve());
    await outbox.drain();
    assert.deepEqual(sent, [delta("a"), delta("bc")]);
  });

  it("leaves a client of any speed with the draft and the steps that it was given", async () => {
    const frame = fc.oneof(
      fc.string({ minLength: 1 }).map(delta),
      fc.nat().map((reply) => ({ type: "partial", reply })),
      fc.nat().map((step) => ({ type: "progress", step })),
      fc.constant({ type: "reset" }),
    );
    const property = fc.asyncProperty(fc.array(fc.array(frame)), fc.nat(3), async (bursts, slowness) => {
      const sent: any[] = [];
      const outbox = new Outbox(async (each) => {
        for (let wait = 0; wait < slowness; wait++) await tick();
        sent.push(each);
      }, 0);
      for (const burst of bursts) await tick(burst.forEach((each) => outbox.add(each)));
      await outbox.drain();
      assert.deepEqual(shown(sent), shown(bursts.flat()));
    });
    await fc.assert(property);
  });
});
