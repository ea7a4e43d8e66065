import assert from "node:assert/strict";
import { mock } from "node:test";
import type { RunTurn } from "../../../functions/chat/turn-runner";
import { startChat } from "./harness";

const FAILED = { type: "error", code: "failed", message: "Failed." } as const;

describe("a turn that nobody listens to any more", () => {
  let chat: Awaited<ReturnType<typeof startChat>>;
  beforeEach(async () => {
    chat = await startChat();
    chat.chat.timing.pollMs = 5;
    mock.method(console, "error", () => undefined);
  });
  afterEach(() => (mock.restoreAll(), chat.close()));

  const losses: Record<string, (stop: RunTurn) => Promise<unknown>> = {
    "its worker dies": async (stop) => {
      await chat.chat.requests.start(chat.jobs[0].ticket);
      await chat.recover(chat.jobs[0], stop);
    },
    "its worker's connection breaks": (stop) =>
      chat.work(chat.jobs[0], async (turn, ...rest) =>
        turn.cancel ? stop(turn, ...rest) : { ...FAILED, mayRunOn: true },
      ),
  };
  for (const [loss, lose] of Object.entries(losses)) {
    it(`holds its conversation until it has been stopped, when ${loss}`, async () => {
      const [alice, tab] = [await chat.connect("alice"), await chat.connect("alice")];
      await alice.say("r1", "c");
      const stops: unknown[] = [];
      await lose(async (request) => {
        await tab.say(`meanwhile-${stops.push(request)}`, "c");
        return stops.length < 3 ? FAILED : { type: "ended" };
      });
      await tab.say("after", "c");
      const stop = { caller: { id: "alice", claims: {} }, conversationId: "c", cancel: "r1" };
      assert.deepEqual(stops, [stop, stop, stop]);
      assert.deepEqual(tab.seen(), [...Array(3).fill("conversation_busy"), "accepted"]);
      assert.deepEqual(alice.seen(), ["accepted", "failed"]);
    });

    it(`ends at once on Classic, which cannot stop it, when ${loss}`, async () => {
      const alice = await chat.connect("alice");
      await alice.say("r1", "c");
      await lose(async () => ({ ...FAILED, code: "invalid_request" }));
      assert.deepEqual(alice.seen(), ["accepted", "failed"]);
    });
  }

  it("is not asked to stop if it never began", async () => {
    const alice = await chat.connect("alice");
    await alice.say("r1", "c");
    await chat.recover(chat.jobs[0], () => assert.fail("asked"));
    assert.deepEqual(alice.seen(), ["accepted", "failed"]);
  });
});
