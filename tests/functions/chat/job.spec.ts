import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { admitRequest } from "../../../functions/chat/admit-request";
import { awaitFinal } from "../../../functions/chat/final-frame";
import { replyOf, startChat, until } from "./harness";

const delta = (text: string) => ({ type: "delta", text });
const modelCall = { type: "modelCall", stage: "ORCHESTRATION", prompt: "PRIVATE" };
const ids = { requestId: "r1", conversationId: "c" };
const resume = { type: "resume", requestId: "r1" };
const cancel = { type: "cancel", requestId: "r1" };

/** What a client that has had these frames shows. */
function draftOf(frames: any[]): string {
  return frames.reduce(
    (text, frame) => (frame.type === "reset" ? "" : frame.type === "delta" ? text + frame.text : text),
    "",
  );
}

describe("a running request", () => {
  let chat: Awaited<ReturnType<typeof startChat>>;
  let alice: Awaited<ReturnType<typeof chat.connect>>;
  const begin = async (stream?: boolean, options?: object) => {
    await alice.send({ type: "message", ...ids, message: "hi", stream });
    return chat.play(chat.jobs[0], options);
  };
  /** Resolves once the runner has read its record a few more times. */
  const polled = async () => {
    const { requests } = chat.chat;
    const find = requests.find.bind(requests);
    let reads = 0;
    requests.find = (name) => (reads++, find(name));
    await until(() => reads > 3);
  };

  beforeEach(async () => {
    chat = await startChat();
    Object.assign(chat.chat.timing, { frameMs: 1, pollMs: 4, graceMs: 60_000 });
    alice = await chat.connect("alice");
  });
  afterEach(() => chat.close());

  it("sends no draft to a client that did not ask", async () => {
    const turn = await begin();
    [modelCall, delta("Hi"), { type: "partial", reply: {} }, { type: "reset" }].forEach(turn.emit);
    await turn.end(replyOf("Hi"));
    assert.deepEqual(alice.seen(), ["accepted", "progress", "text", "reply"]);
  });

  it("sends its draft, and nothing else of the events", async () => {
    const turn = await begin(true);
    const drafts = [delta("No"), { type: "reset" }, delta("Hi"), { type: "partial", reply: { a: 1 } }];
    for (const [index, draft] of drafts.entries()) {
      turn.emit({ ...draft, id: "t.1", parent: "t", at: 1 });
      await until(() => alice.frames.length > index + 1);
    }
    await turn.end(replyOf("Hi"));
    assert.deepEqual(
      alice.frames.slice(1, -2),
      drafts.map((draft) => ({ ...draft, requestId: "r1" })),
    );
    assert.deepEqual([chat.turns[0].stream, chat.turns[0].requestId], [true, "r1"]);
  });

  for (const left of [true, false]) {
    it(`sends the whole draft to a new connection, with the old one ${left ? "gone" : "half open"}`, async () => {
      const turn = await begin(true);
      [delta("One"), { type: "partial", reply: { a: 1 } }].forEach(turn.emit);
      await until(() => alice.frames.length === 3);
      if (left) alice.leave();
      turn.emit(delta(" two"));
      const again = await chat.connect("alice");
      await again.send(resume);
      await until(() => again.seen().includes("partial"));
      turn.emit(delta(" three"));
      await turn.end(replyOf("One two three"));
      assert.equal(draftOf([delta("stale"), ...again.frames]), "One two three");
      assert.equal(again.frames.at(-1).type, "reply");
    });
  }

  it("starts the draft again after a frame that may not have arrived", async () => {
    const { send } = chat.chat;
    chat.chat.send = async (id, frame: any) => (frame.text === " two" ? "failed" : send(id, frame));
    const turn = await begin(true);
    turn.emit(delta("One"));
    await until(() => alice.frames.length === 2);
    turn.emit(delta(" two"));
    await until(() => draftOf(alice.frames) === "One two");
    await turn.end(replyOf("One two"));
    assert.deepEqual(alice.seen(), ["accepted", "delta", "reset", "delta", "text", "reply"]);
  });

  it("sends a slow client the rest of its draft before the reply", async () => {
    const turn = await begin(true);
    const { send } = chat.chat;
    chat.chat.send = async (...frame) => (await sleep(20), send(...frame));
    turn.emit(delta("One"));
    await sleep(5);
    turn.emit(delta(" two"));
    await turn.end(replyOf("One two"));
    assert.deepEqual([draftOf(alice.frames), alice.seen().at(-1)], ["One two", "reply"]);
  });

  it("stores its reply and frees its conversation while a client is stuck", async () => {
    const { send } = chat.chat;
    let unstick!: (delivery: "sent") => void;
    chat.chat.send = (id, frame) =>
      frame.type === "delta" ? new Promise((resolve) => (unstick = resolve)) : send(id, frame);
    const turn = await begin(true);
    turn.emit(delta("One"));
    const final = turn.end(replyOf("One"));
    assert.equal((await awaitFinal(chat.chat, chat.jobs[0].ticket)).type, "reply");
    assert.equal((await alice.say("r2", "c")).type, "accepted");
    unstick("sent");
    await final;
  });

  describe("whose client has gone", () => {
    const leave = async (stream: boolean) => {
      chat.chat.timing.graceMs = 0;
      const turn = await begin(stream);
      alice.leave();
      turn.emit(modelCall);
      return turn;
    };

    it("is stopped when it streams", async () => {
      await (
        await leave(true)
      ).final;
      assert.deepEqual(chat.turns[1], {
        caller: { id: "alice", claims: {} },
        conversationId: "c",
        cancel: "r1",
      });
      assert.equal((await (await chat.connect("alice")).send(resume)).code, "cancelled");
    });

    it("is stopped even while it has nothing to send", async () => {
      chat.chat.timing.graceMs = 0;
      const turn = await begin(true);
      await alice.disconnect();
      assert.equal(((await turn.final) as any).code, "cancelled");
    });

    it("runs on when it does not stream", async () => {
      const turn = await leave(false);
      await polled();
      assert.equal((await turn.end(replyOf("Kept")))?.type, "reply");
    });

    it("runs on within the grace period, and while it is awaited without a socket", async () => {
      const turn = await begin(true);
      alice.leave();
      turn.emit(modelCall);
      await polled();
      await chat.chat.requests.note(chat.jobs[0].ticket, { awaitedAt: Date.now() + 60_000 });
      await polled();
      chat.chat.timing.graceMs = 0;
      await polled();
      assert.equal((await turn.end(replyOf("Kept")))?.type, "reply");
    });
  });

  describe("is cancelled", () => {
    for (const classic of [false, true]) {
      it(`from any of its caller's connections, on ${classic ? "Classic" : "Converse"}`, async () => {
        const turn = await begin(false, { classic });
        const [other, bob] = [await chat.connect("alice"), await chat.connect("bob")];
        await bob.send(cancel);
        await polled();
        assert.deepEqual([bob.seen(), chat.turns.length], [["unknown_request"], 1]);
        await other.send(cancel);
        await turn.final;
        await alice.say("r2", "c");
        assert.deepEqual(
          [alice.seen(), other.seen()],
          [["accepted", "cancelled", "accepted"], ["cancelled"]],
        );
      });
    }

    it("at once while it is queued, and then never runs", async () => {
      await alice.say("r1");
      await alice.send(cancel);
      await chat.work(chat.jobs[0]);
      assert.deepEqual([alice.seen(), chat.turns], [["accepted", "cancelled"], []]);
    });

    it("in vain once it has its reply", async () => {
      await (await begin()).end(replyOf("Done"));
      assert.equal((await alice.send(cancel)).text, "Done");
    });
  });

  it("ends in a pause, of which two answers at once each get a final frame", async () => {
    const call = { id: "a", tool: "refund", arguments: { order: "A1" }, needs: "approval" } as const;
    const expiresAt = "2030-01-01T00:00:00Z";
    await (
      await begin()
    ).end({ type: "paused", expiresAt, calls: [{ ...call, schemaHash: "PRIVATE" } as any] });
    assert.deepEqual(alice.frames.at(-1), { type: "paused", ...ids, expiresAt, calls: [call] });

    const answers = [{ id: "a", approved: true }];
    const tabs = [await chat.connect("alice"), await chat.connect("alice")];
    await Promise.all(
      tabs.map((tab, index) => tab.send({ type: "answer", ...ids, requestId: `a${index}`, answers })),
    );
    assert.deepEqual(
      chat.jobs.slice(1).map(({ turn }) => turn.answers),
      [answers],
    );
    await chat.work(chat.jobs[1]);
    assert.deepEqual(tabs.map((tab) => tab.seen().at(-1)).sort(), ["conversation_busy", "reply"]);
    const denial = {
      type: "answer",
      ...ids,
      requestId: chat.jobs[1].ticket.requestId,
      answers: [{ id: "a", approved: false }],
    };
    assert.equal((await alice.send(denial)).code, "invalid_request");
  });

  it("begins without a socket, and is followed on one", async () => {
    const arrival = {
      identity: { caller: { id: "alice", claims: {} } },
      frame: { type: "message", ...ids, message: "hi", stream: true },
    } as const;
    const { job }: any = await admitRequest(chat.chat, arrival);
    assert.equal((await admitRequest(chat.chat, arrival)).type, "repeated");
    const direct: any[] = [];
    const turn = await chat.play(job, { direct: { onFrame: (frame) => direct.push(frame) } });
    turn.emit(delta("One"));
    await sleep(1);
    await alice.send(resume);
    await until(() => draftOf(alice.frames) === "One");
    turn.emit(delta(" two"));
    assert.deepEqual(await turn.end(replyOf("One two")), alice.frames.at(-1));
    assert.deepEqual([draftOf(direct), draftOf(alice.frames)], ["One two", "One two"]);
  });
});
