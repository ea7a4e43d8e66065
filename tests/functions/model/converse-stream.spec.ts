import assert from "node:assert/strict";
import { readConverseStream } from "../../../functions/model/converse-stream";

const delta = (contentBlockIndex: number, given: object) => ({
  contentBlockDelta: { contentBlockIndex, delta: given },
});
const ending = (stopReason: string) => [
  { messageStop: { stopReason } },
  { metadata: { usage: { inputTokens: 1, outputTokens: 2 } } },
];
const calling = (input: string, stopReason: string): any[] => [
  { contentBlockStart: { contentBlockIndex: 0, start: { toolUse: { toolUseId: "a", name: "refund" } } } },
  delta(0, { toolUse: { input } }),
  ...ending(stopReason),
];

describe("reading a ConverseStream", () => {
  for (const [input, given, inputs, stopReason] of [
    ['{"id":1}', "tool_use", [{ id: 1 }], "tool_use"],
    ["", "tool_use", [{}], "tool_use"],
    ['{"id":', "tool_use", [], "malformed_tool_use"],
    ['{"id":', "max_tokens", [], "max_tokens"],
    ["", "max_tokens", [], "max_tokens"],
  ] as const) {
    it(`takes the input '${input}' and ${given} as ${stopReason}`, async () => {
      const response = await readConverseStream(calling(input, given));
      assert.deepEqual(
        [response.output.message.content.map(({ toolUse }) => toolUse!.input), response.stopReason],
        [inputs, stopReason],
      );
    });
  }

  const events: any[] = [
    delta(0, { text: "" }),
    delta(1, { reasoningContent: { text: "Private" } }),
    delta(2, { text: "One" }),
    delta(3, { text: "Two" }),
    ...ending("end_turn"),
  ];

  it("streams no reasoning, and parts text blocks as the message's text does", async () => {
    const pieces: string[] = [];
    await readConverseStream(events, (text) => pieces.push(text));
    assert.deepEqual(pieces, ["One", "\nTwo"]);
  });

  it("fails wherever the stream is cut", async () => {
    for (let end = 0; end < events.length; end++) {
      await assert.rejects(readConverseStream(events.slice(0, end)), { name: "ModelStreamErrorException" });
    }
  });
});
