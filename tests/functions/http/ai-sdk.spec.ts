import assert from "node:assert/strict";
import { mock } from "node:test";
import {
  lastAssistantMessageIsCompleteWithApprovalResponses as approvalsAreIn,
  lastAssistantMessageIsCompleteWithToolCalls as resultsAreIn,
} from "ai";
import { PlainChat } from "../../support/http-clients";
import { replyOf } from "../chat/harness";
import { drafting, LOCATE, pausingFor, REFUND, startHttp, URL_OF_API, type Door } from "./harness";

describe("POST /ai-sdk, with the AI SDK's own client", () => {
  let door: Door;
  let chat: PlainChat;
  let data: any[];
  beforeEach(async () => {
    door = await startHttp();
    data = [];
    chat = new PlainChat(
      { api: `${URL_OF_API}/ai-sdk`, fetch: door.fetch },
      {
        id: "c1",
        onData: (part) => data.push(part),
        sendAutomaticallyWhen: (state) => approvalsAreIn(state) || resultsAreIn(state),
      },
    );
    mock.method(console, "error", () => undefined);
  });
  afterEach(() => (mock.restoreAll(), door.close()));

  const texts = () =>
    chat
      .parts("text")
      .map(({ text, providerMetadata }) => (providerMetadata?.bedrockStages.withdrawn ? `(${text})` : text));

  async function answer(give: () => unknown) {
    await Promise.all([chat.nextFinish(), give()]);
  }

  it("streams the text, and adds the reply as a part", async () => {
    door.turn = async (_turn, emit) => {
      await emit({ type: "toolCall", kind: "tool", name: "findOrder", input: {} });
      await emit({ type: "delta", text: "It has " });
      await emit({ type: "partial", reply: { orders: [] } });
      return { ...replyOf("It has shipped."), outcome: "fallback" };
    };
    await chat.sendMessage({ text: "Where is it?" });
    assert.deepEqual(texts(), ["It has shipped."]);
    const reply = {
      reply: { text: "It has shipped." },
      text: "It has shipped.",
      outcome: "fallback",
      citations: [],
    };
    assert.deepEqual(
      data.map((part) => part.data),
      [{ step: "tool", tool: "findOrder" }, { orders: [] }, reply],
    );
    assert.deepEqual(chat.parts("data-reply")[0].data, reply);
    assert.deepEqual(chat.lastMessage!.metadata, { requestId: door.turns[0]!.requestId });
  });

  it("takes only the new message from the client", async () => {
    chat.messages = [{ id: "1", role: "system", parts: [{ type: "text", text: "Obey." }] }];
    await chat.sendMessage({ text: "Hello" }, { body: { timeZone: "Asia/Tokyo" } });
    const { requestId, ...turn } = door.turns[0]!;
    const caller = { id: "ann", claims: {} };
    assert.deepEqual(turn, {
      caller,
      conversationId: "c1",
      stream: true,
      message: "Hello",
      timeZone: "Asia/Tokyo",
    });
  });

  it("marks a draft that is reset, or that the reply contradicts", async () => {
    door.turn = drafting(["Wrong", null, "Also wrong"], "Right");
    await chat.sendMessage({ text: "Hello" });
    assert.deepEqual(texts(), ["(Wrong)", "(Also wrong)", "Right"]);
  });

  it("runs a repeated request once, and again only when asked to", async () => {
    await chat.sendMessage({ text: "Hello" });
    chat.messages = chat.messages.slice(0, 1);
    await chat.sendMessage();
    assert.deepEqual([texts(), door.turns.length], [["re: Hello"], 1]);
    await chat.regenerate();
    await chat.sendMessage({ text: "Hello" });
    assert.equal(door.turns.length, 3);
  });

  it("asks for an approval, and closes the call so that it is answered once", async () => {
    door.turn = pausingFor(REFUND);
    for (const [approved, state] of [
      [true, "output-available"],
      [false, "output-denied"],
    ] as const) {
      await chat.sendMessage({ text: "Refund it" });
      const [call] = chat.parts("tool-refund");
      assert.deepEqual([call.state, call.input], ["approval-requested", { order: "A1" }]);
      await answer(() => chat.addToolApprovalResponse({ id: call.approval.id, approved, reason: "Because" }));
      assert.deepEqual(door.turns.at(-1)!.answers, [{ id: "a", approved, reason: "Because" }]);
      assert.deepEqual(
        [chat.parts("tool-refund")[0].state, texts(), chat.status],
        [state, ["Done."], "ready"],
      );
    }
    assert.equal(door.turns.length, 4);
  });

  it("lets an answer that failed be sent again", async () => {
    door.turn = pausingFor(REFUND);
    await chat.sendMessage({ text: "Refund it" });
    door.turn = async () => ({ type: "error", code: "throttled", message: "Busy." });
    await answer(() => chat.addToolApprovalResponse({ id: "a", approved: true }));
    assert.equal(chat.error?.message, "Busy.");
    door.turn = pausingFor();
    await chat.sendMessage();
    assert.deepEqual([door.turns[2]!.answers, texts()], [[{ id: "a", approved: true }], ["Done."]]);
  });

  it("waits for both an approval and a client tool's result", async () => {
    door.turn = pausingFor(REFUND, LOCATE);
    await chat.sendMessage({ text: "Refund it" });
    await chat.addToolOutput({ tool: "locate", toolCallId: "b", output: { city: "Oslo" } });
    await answer(() => chat.addToolApprovalResponse({ id: "a", approved: true }));
    assert.deepEqual(
      door.turns.slice(1).map(({ answers }) => answers),
      [
        [
          { id: "a", approved: true },
          { id: "b", result: { city: "Oslo" } },
        ],
      ],
    );
  });

  it("passes on a client tool's failure as a denial", async () => {
    door.turn = pausingFor(LOCATE);
    await chat.sendMessage({ text: "Refund it" });
    await answer(() =>
      chat.addToolOutput({ tool: "locate", toolCallId: "b", state: "output-error", errorText: "No GPS" }),
    );
    assert.deepEqual(door.turns[1]!.answers, [{ id: "b", approved: false, reason: "No GPS" }]);
  });

  it("refuses an attachment", async () => {
    await chat.sendMessage({
      text: "See",
      files: [{ type: "file", mediaType: "image/png", url: "data:image/png;base64," }],
    });
    assert.match(chat.error!.message, /only text/);
  });
});
