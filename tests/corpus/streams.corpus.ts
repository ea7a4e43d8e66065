import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BedrockRuntimeClient } from "@aws-sdk/client-bedrock-runtime";
import { reasoningOf, textOf } from "../../bedrock/converse";
import { bedrockModel } from "../../functions/model/bedrock";
import { isOutage } from "../../functions/model/outage";
import { startPeer } from "../support/peer";
import { corpusFolder } from "./folder";

const read = (file: string) => JSON.parse(readFileSync(join(corpusFolder(), "streams", file), "utf8"));

/** Each recording's kinds of block, and its stop reason. */
const SHAPES = {
  "llama32-text.json": "text end_turn",
  "claude-sonnet5-text-then-tool.json": "text toolUse tool_use",
  "nova-micro-parallel-tools.json": "text toolUse toolUse tool_use",
  "nova2-tool-no-args.json": "toolUse tool_use",
  "claude-sonnet4-reasoning-signature.json": "reasoningContent text end_turn",
  "claude37-reasoning-redacted.json": "reasoningContent reasoningContent text end_turn",
  "gpt-oss-reasoning-unsigned.json": "reasoningContent text end_turn",
  "titan-max-tokens.json": "text max_tokens",
  "claude37-cache-write.json": "text end_turn",
  "claude37-cache-read.json": "text end_turn",
  "nova-lite-guardrail.json": "text guardrail_intervened",
};

describe("recorded ConverseStream responses", () => {
  let body: Buffer<ArrayBuffer>;
  let peer: Awaited<ReturnType<typeof startPeer>>;
  let client: BedrockRuntimeClient;
  before(async () => {
    peer = await startPeer(() => new Response(body));
    client = new BedrockRuntimeClient({ endpoint: peer.endpoint, maxAttempts: 1 });
  });
  after(() => (client.destroy(), peer.close()));

  for (const { file, model: modelId } of read("index.json")) {
    const { bodyBase64, events } = read(file);
    const whole = Buffer.from(bodyBase64, "base64");
    const call = (onText?) =>
      bedrockModel(client)({ modelId, messages: [], inferenceConfig: { maxTokens: 1 } }, undefined, onText);

    it(`${file}: decodes to its message and usage`, async () => {
      body = whole;
      const pieces: string[] = [];
      const { output, stopReason, usage } = JSON.parse(
        JSON.stringify(await call((text) => pieces.push(text))),
      );
      const { content } = output.message;
      assert.equal([...content.map((block) => Object.keys(block)[0]), stopReason].join(" "), SHAPES[file]);

      const deltas = events.flatMap((event) => event.contentBlockDelta?.delta ?? []);
      const joined = (pick) => deltas.map(pick).join("");
      assert.equal(
        textOf(content),
        joined((delta) => delta.text),
      );
      assert.equal(pieces.join(""), textOf(content));
      const thoughts = content.map((block) => reasoningOf(block.reasoningContent));
      for (const [ours, theirs] of [
        ["text", "text"],
        ["signature", "signature"],
        ["redacted", "redactedContent"],
      ]) {
        assert.equal(
          thoughts.map((each) => each[ours]).join(""),
          joined((delta) => delta.reasoningContent?.[theirs]),
        );
      }
      const calls = events.flatMap(({ contentBlockStart: opened }) => {
        if (!opened) return [];
        const json = events
          .filter((event) => event.contentBlockDelta?.contentBlockIndex === opened.contentBlockIndex)
          .map((event) => event.contentBlockDelta.delta.toolUse.input);
        const { toolUseId, name } = opened.start.toolUse;
        return { toolUseId, name, input: JSON.parse(json.join("")) };
      });
      assert.deepEqual(
        content.flatMap((block) => block.toolUse ?? []),
        calls,
      );
      for (const count of ["inputTokens", "outputTokens", "cacheReadInputTokens", "cacheWriteInputTokens"]) {
        assert.equal(usage[count], events.at(-1).metadata.usage[count]);
      }
    });

    it(`${file}: fails when cut, between frames or inside one`, async () => {
      const starts = [];
      for (let at = 0; at < whole.length; at += whole.readUInt32BE(at)) starts.push(at);
      for (const end of [starts[1], ...starts.slice(-3), starts.at(-2) + 20]) {
        body = whole.subarray(0, end);
        await assert.rejects(call(), (error) => isOutage(error));
      }
    });
  }
});
