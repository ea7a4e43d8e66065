import assert from "node:assert/strict";
import { type ConverseResponse, textMessage, textOf } from "../../../bedrock/converse";
import { forcedCallAsText } from "../../../functions/model/constraint";
import { converseRequest } from "../../../functions/model/request";
import { chatCompletionsModel } from "../../../local/models/openai";
import { scripted } from "../../../local/models/scripted";
import { standIn } from "../../../local/models/stand-in/stand-in";
import { startPeer } from "../../support/peer";
import { FEATURES } from "../../support/features";

const NOVA = "us.amazon.nova-lite-v1:0";
const SONNET_4 = "us.anthropic.claude-sonnet-4-20250514-v1:0";
const INPUT = { type: "object", properties: { ok: { type: "boolean" } }, required: ["ok"] };
const SCHEMA = { ...INPUT, additionalProperties: false };

function requestTo(model: string, more = {}) {
  const stage = {
    promptType: "POST_PROCESSING",
    basePromptTemplate: "",
    inferenceConfiguration: {},
    outputSchema: JSON.stringify(SCHEMA),
    ...more,
  };
  const messages = [textMessage("user", "Format it."), textMessage("assistant", "{")];
  return converseRequest(
    model,
    stage as never,
    { system: "Be exact.", stableLength: 9, messages },
    [],
    FEATURES,
  );
}

const textRead = (response: ConverseResponse) =>
  textOf(forcedCallAsText(requestTo(NOVA), response).output.message.content);

describe("a constrained formatter", () => {
  it("gets structured outputs where the model has them", () => {
    const { outputConfig, toolConfig } = requestTo("us.anthropic.claude-sonnet-4-6");
    assert.deepEqual(JSON.parse(outputConfig.textFormat.structure.jsonSchema.schema), SCHEMA);
    assert.equal(toolConfig, undefined);
  });

  for (const model of [NOVA, SONNET_4, "us.anthropic.claude-opus-4-7"]) {
    it(`is forced to call a tool on ${model}, with no prefill, cached or not`, () => {
      for (const cache of [undefined, true]) {
        const { outputConfig, toolConfig, messages } = requestTo(model, { cache });
        assert.deepEqual(toolConfig.toolChoice, { tool: { name: "reply" } });
        assert.deepEqual(toolConfig.tools[0].toolSpec.inputSchema.json, INPUT);
        assert.deepEqual([outputConfig, messages.length], [undefined, 1]);
      }
    });
  }

  it("is left free where a forced call would be refused", () => {
    assert.equal(requestTo(SONNET_4, { thinking: "low" }).toolConfig, undefined);
    assert.equal(requestTo(NOVA, { outputSchema: '{"type":"array"}' }).toolConfig, undefined);
  });

  it("has its call read as JSON, without the words beside it, unless it was cut off", () => {
    const content = [{ text: "Hm." }, { toolUse: { toolUseId: "1", name: "reply", input: { ok: true } } }];
    const ending = (stopReason: string) => ({ output: { message: { content } }, stopReason }) as never;
    assert.equal(textRead(ending("tool_use")), '{"ok":true}');
    assert.equal(textRead(ending("max_tokens")), "Hm.");
  });

  it("gets a call from the stand-in, and takes a script's text", async () => {
    const response = await standIn()(requestTo(NOVA));
    assert.deepEqual(response.output.message.content[0].toolUse.input, { ok: false });
    const script = scripted({ postProcessing: ['{"ok": true}'] }, standIn());
    assert.equal(textRead(await script(requestTo(NOVA))), '{"ok": true}');
  });

  it("is held to the tool's schema by a chat server, which may ignore tool_choice", async () => {
    const peer = await startPeer(() =>
      Response.json({ choices: [{ message: { content: '{"ok": true}' } }] }),
    );
    const model = chatCompletionsModel({ baseUrl: new URL(peer.endpoint), model: "m", advice: "" });
    const response = await model(requestTo(NOVA)).finally(() => peer.close());
    const { tools, response_format } = JSON.parse(peer.received[0].body);
    assert.deepEqual([tools, response_format.json_schema.schema], [undefined, SCHEMA]);
    assert.deepEqual([response.stopReason, textRead(response)], ["tool_use", '{"ok":true}']);
  });
});
