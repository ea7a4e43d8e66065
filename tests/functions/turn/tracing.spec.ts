import assert from "node:assert/strict";
import { converseRuntime } from "../../../functions/turn/converse";
import { invokeTurn } from "../../../functions/turn/invoke";
import { TURN_ENV } from "../../../functions/turn/settings";
import { traceExporter } from "../../../functions/turn/tracing/export";
import { runTurn } from "../../../functions/turn/turn";
import { decodeSpans, startCollector } from "../../support/collector";
import { agent, calls, named, says, scripted, stage } from "../loop/fixture";
import { REQUEST, turnOptions } from "./fixture";

const MODEL = agent().foundationModel;
const usage = { inputTokens: 100, outputTokens: 50, cacheReadInputTokens: 900 };
const lookUp = () => [calls(["orders__find", { id: "secret id" }]), { ...says("secret answer"), usage }];

describe("a turn's trace", () => {
  let collector: Awaited<ReturnType<typeof startCollector>>;
  let status: number;
  beforeEach(async () => {
    status = 200;
    collector = await startCollector(() => Response.json({ echo: "secret" }, { status }));
    process.env[TURN_ENV.tracingUrl] = collector.endpoint;
  });
  afterEach(() => (Reflect.deleteProperty(process.env, TURN_ENV.tracingUrl), collector.close()));

  async function traced(script, { text = false, ports = {} } = {}) {
    const options = turnOptions({ prices: { [MODEL]: { input: 1, output: 10, cacheRead: 0.5 } } });
    const runtime = converseRuntime(
      agent([stage("POST_PROCESSING")]),
      scripted([...script, '{"message":"secret reply","total":3}'], ports).ports as any,
      options,
    );
    const request = {
      ...REQUEST,
      message: "secret question",
      conversationId: "secret",
      caller: { id: "secret", claims: {} },
    };
    const events: any[] = [];
    const record = await runTurn(request, runtime, options, { onEveryEvent: (each) => events.push(each) });
    const exportTrace = traceExporter("shop", { exporter: traceExporter, text });
    const again = () => exportTrace(events, record);
    const problem = await again();
    const [{ body }] = collector.received;
    return { spans: decodeSpans(body), body, problem, again };
  }

  it("has the agent, its stages, and their model and tool calls, each within its parent", async () => {
    const { spans } = await traced(lookUp());
    assert.deepEqual(
      spans.map(({ parent, name, kind }) => [parent, name, kind]),
      [
        [undefined, "invoke_agent shop", "SPAN_KIND_INTERNAL"],
        ["invoke_agent shop", "ORCHESTRATION", "SPAN_KIND_INTERNAL"],
        ["ORCHESTRATION", `chat ${MODEL}`, "SPAN_KIND_CLIENT"],
        ["ORCHESTRATION", "execute_tool find", "SPAN_KIND_INTERNAL"],
        ["ORCHESTRATION", `chat ${MODEL}`, "SPAN_KIND_CLIENT"],
        ["invoke_agent shop", "POST_PROCESSING", "SPAN_KIND_INTERNAL"],
        ["POST_PROCESSING", `chat ${MODEL}`, "SPAN_KIND_CLIENT"],
      ],
    );
    assert.equal(new Set(spans.map(({ traceId }) => traceId)).size, 1);
    assert.deepEqual([spans[0].service, new URL(collector.received[0].url).pathname], ["shop", "/v1/traces"]);
    for (const span of spans.slice(1)) {
      const parent = spans.find(({ spanId }) => spanId === span.parentSpanId);
      assert.ok(
        parent.startTimeUnixNano <= span.startTimeUnixNano && span.endTimeUnixNano <= parent.endTimeUnixNano,
      );
    }
  });

  it("gives a call's tokens, cached ones included, and its cost", async () => {
    const { spans } = await traced(lookUp());
    const {
      "gen_ai.conversation.id": conversation,
      "gen_ai.request.max_tokens": _,
      ...attributes
    } = spans[4].attributes;
    assert.match(conversation, /^[\da-f]{32,}$/);
    assert.deepEqual(attributes, {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": "aws.bedrock",
      "gen_ai.request.model": MODEL,
      "gen_ai.response.finish_reasons": ["end_turn"],
      "gen_ai.usage.input_tokens": 1000,
      "gen_ai.usage.output_tokens": 50,
      "gen_ai.usage.cache_read.input_tokens": 900,
      "gen_ai.usage.cache_write.input_tokens": 0,
      "bedrock_stages.stage": "ORCHESTRATION",
      "bedrock_stages.usd": 0.00105,
    });
  });

  it("holds nobody's text", async () => assert.doesNotMatch((await traced(lookUp())).body, /secret/));

  it("names an error, without its message", async () => {
    const { spans, body } = await traced([named("ValidationException", "secret")]);
    assert.deepEqual(
      [spans[0], spans[2]].map(({ status, attributes }) => [status.code, attributes["error.type"]]),
      Array(2).fill(["STATUS_CODE_ERROR", "ValidationException"]),
    );
    assert.doesNotMatch(body, /secret/);
  });

  it("holds messages, arguments and results when asked to", async () => {
    const [turn, , , tool, answer] = (await traced(lookUp(), { text: true })).spans.map(
      (span) => span.attributes,
    );
    const said = (json: string) => JSON.parse(json).at(-1).parts[0].content;
    assert.deepEqual(
      [turn["gen_ai.input.messages"], turn["gen_ai.output.messages"], answer["gen_ai.output.messages"]].map(
        said,
      ),
      ["secret question", "secret reply", "secret answer"],
    );
    assert.match(said(answer["gen_ai.input.messages"]), /secret id/);
    assert.deepEqual(
      [tool["gen_ai.tool.call.arguments"], tool["gen_ai.tool.call.result"]],
      ['{"id":"secret id"}', '{"order":"secret id"}'],
    );
  });

  it("reports a collector's refusal without quoting it, and then leaves it alone", async () => {
    status = 401;
    const { problem, again } = await traced(lookUp());
    assert.deepEqual(problem, { name: "OTLPExporterError", code: 401 });
    assert.deepEqual([await again(), collector.received.length], [undefined, 1]);
  });

  it("is not waited for by whoever invoked the turn", async () => {
    async function* stayingUp() {
      yield { PayloadChunk: { Payload: Buffer.from('{"type":"ended"}\n') } };
      await new Promise(() => undefined);
    }
    const lambda: any = { send: async () => ({ EventStream: stayingUp() }) };
    assert.deepEqual(await invokeTurn(lambda, "arn", REQUEST, { onEvent() {} }), { type: "ended" });
  });
});
