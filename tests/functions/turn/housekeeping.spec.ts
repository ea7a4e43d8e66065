import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { agent, finds, scripted, stage, toolResponse } from "../loop/fixture";
import { turn } from "./fixture";

const plain = { contract: undefined };
const cancel = (ports, more = {}) => turn(agent(), ports, { message: undefined, cancel: "r1", ...more });

describe("cancelling a turn", () => {
  it("aborts its model call", async () => {
    let aborted: Promise<unknown>;
    const { ports } = scripted([], {
      model: (_, signal) => ((aborted = once(signal!, "abort")), new Promise(() => {})),
    });
    const running = turn(agent(), ports, { requestId: "r1" });
    await sleep(10);
    assert.deepEqual((await cancel(ports)).end, { type: "ended" });
    assert.equal((await running).end.code, "cancelled");
    await aborted!;
  });

  it("lets a tool finish, and the next turn knows its result", async () => {
    const invoke = async () => (await cancel(ports), await sleep(1200), toolResponse("refunded"));
    const { ports, requests } = scripted([finds(1), "Yes"], { invoke });
    assert.equal((await turn(agent(), ports, { requestId: "r1" }, plain)).end.code, "cancelled");
    await turn(agent(), ports, {}, plain);
    assert.equal(requests[1].messages[2].content[0].toolResult!.content[0].text, "refunded");
  });

  it("stops a call that comes before the next look, and the next turn is told that it never ran", async () => {
    const { ports, requests, toolEvents } = scripted([finds(1), "No"]);
    const model = async (request) => (await sleep(20), await cancel(ports), ports.model(request));
    const first = await turn(agent(), { ...ports, model }, { requestId: "r1" }, plain);
    assert.deepEqual([first.end.code, toolEvents], ["cancelled", []]);
    await turn(agent(), ports, {}, plain);
    assert.equal(requests[1].messages[2].content[0].toolResult!.content[0].text, "This call was never run.");
  });

  it("makes no call while it cannot tell whether it was cancelled", async () => {
    const { ports, toolEvents } = scripted([finds(1)]);
    const newestFirst = (list) =>
      list.startsWith("cancel#") ? assert.fail("down") : ports.store.newestFirst(list);
    const { end } = await turn(
      agent(),
      { ...ports, store: { ...ports.store, newestFirst } },
      { requestId: "r1" },
    );
    assert.deepEqual([end.code, toolEvents], ["failed", []]);
  });

  it("is only for its own caller", async () => {
    const { ports } = scripted(["Hi"]);
    await cancel(ports, { caller: { id: "bob" } });
    assert.equal((await turn(agent(), ports, { requestId: "r1" }, plain)).end.text, "Hi");
  });
});

describe("erasing", () => {
  const remembering = agent([stage("MEMORY_SUMMARIZATION")], {
    memoryConfiguration: { storageDays: 30, maxRecentSessions: 5 },
  });
  for (const [erase, left] of [
    ["conversation", ["jam"]],
    ["memory", []],
  ] as const) {
    it(`with "${erase}" removes the history, and leaves ${left.length} of two summaries`, async () => {
      const summary = (text) => `<summary><topic name="likes">${text}</topic></summary>`;
      const { ports, requests } = scripted(["tea", summary("tea"), "jam", summary("jam"), "tea", "Hi"]);
      for (const conversationId of ["c1", "c2"])
        await turn(remembering, ports, { conversationId, endConversation: true }, plain);
      await turn(remembering, ports, {}, plain);
      assert.deepEqual((await turn(remembering, ports, { message: undefined, erase })).end, {
        type: "ended",
      });
      await turn(remembering, ports, {}, plain);
      assert.deepEqual(JSON.stringify(requests.at(-1)).match(/\b(tea|jam)\b/g) ?? [], left);
    });
  }
});
