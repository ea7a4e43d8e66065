import assert from "node:assert/strict";
import { type ContentBlock, type Message, systemOf, textMessage } from "../../../bedrock/converse";
import { fallbackInferenceOf, inferenceOf } from "../../../components/stages/inference";
import { converseRequest } from "../../../functions/model/request";
import { refusalOf } from "../../../local/services/bedrock-refusals";
import { FEATURES } from "../../support/features";

const NOVA = "us.amazon.nova-pro-v1:0";
const NOVA_2 = "us.amazon.nova-2-lite-v1:0";
const HAIKU = "us.anthropic.claude-haiku-4-5-20251001-v1:0";
const OPUS = "us.anthropic.claude-opus-4-7";
const LLAMA = "meta.llama3-3-70b-instruct-v1:0";
const QWEN = "qwen.qwen3-235b-a22b-2507-v1:0";
const OSS = "openai.gpt-oss-20b-1:0";
const UNKNOWN = "arn:aws:bedrock:us-east-1:111122223333:application-inference-profile/abc";

const TOOLS = [{ name: "find", description: "Finds", inputSchema: { json: {} } }];
const POINT = { cachePoint: { type: "default" } };
const question = textMessage("user", "Where is it?");
const use = (toolUseId: string) => ({ toolUse: { toolUseId, name: "find", input: {} } });
const step = (id: string, ...said: ContentBlock[]): Message[] => [
  { role: "assistant", content: [...said, use(id)] },
  {
    role: "user",
    content: [{ toolResult: { toolUseId: id, content: [{ text: "Sent" }], status: "success" } }],
  },
];
const signed = { reasoningContent: { reasoningText: { text: "Hm", signature: "s" } } };
const redacted = { reasoningContent: { redactedContent: "AP8H" } };
const unsigned = { reasoningContent: { reasoningText: { text: "Hm" } } };

function sent(modelId: string, stage: object = {}, prompt: object = {}) {
  const whole: any = {
    promptType: "ORCHESTRATION",
    basePromptTemplate: "",
    inferenceConfiguration: {},
    ...stage,
  };
  return JSON.parse(
    JSON.stringify(converseRequest(modelId, whole, { messages: [question], ...prompt }, TOOLS, FEATURES)),
  );
}
const replayed = (modelId: string, ...said: ContentBlock[]) =>
  sent(modelId, {}, { messages: [question, ...step("a", ...said)] }).messages[1].content;

describe("a model's request", () => {
  it("is plain for an unknown model", () => {
    const inferenceConfiguration = inferenceOf("orchestration", UNKNOWN);
    assert.deepEqual(
      sent(
        UNKNOWN,
        { inferenceConfiguration, cache: true, thinking: "low" },
        { system: "Be kind.", stableLength: 8 },
      ),
      {
        modelId: UNKNOWN,
        system: [{ text: "Be kind." }],
        messages: [question],
        inferenceConfig: { maxTokens: 1536 },
        toolConfig: { tools: [{ toolSpec: TOOLS[0] }] },
        requestMetadata: { stage: "ORCHESTRATION" },
      },
    );
  });

  const MODELS = [
    NOVA,
    NOVA_2,
    HAIKU,
    OPUS,
    LLAMA,
    QWEN,
    OSS,
    "global.xai.grok-4.6",
    "mistral.mistral-large-2407-v1:0",
  ];
  for (const modelId of MODELS) {
    it(`is one that the endpoint takes for ${modelId}, whatever was asked for`, () => {
      const inferenceConfiguration = { temperature: 0.2, topP: 0.9, topK: 250, stopSequences: ["END"] };
      const messages = [
        question,
        textMessage("assistant", "Where?"),
        question,
        ...step("a", unsigned, { text: "Look." }),
        ...step("b"),
        textMessage("assistant", "{"),
      ];
      for (const thinking of [undefined, "high"]) {
        const stage = { inferenceConfiguration, cache: true, thinking, outputSchema: thinking && "{}" };
        assert.equal(
          refusalOf(sent(modelId, stage, { system: "Be kind.", stableLength: 8, messages }), false),
          undefined,
        );
      }
    });
  }

  it("holds Nova to its highest top-k", () =>
    assert.deepEqual(sent(NOVA, { inferenceConfiguration: { topK: 250 } }).additionalModelRequestFields, {
      inferenceConfig: { topK: 128 },
    }));

  it("repeats only the calls to Llama, and parts results from the user's text", () => {
    assert.deepEqual(replayed(LLAMA, { text: "Let me look." }), [use("a")]);
    assert.deepEqual(replayed(NOVA, { text: "Let me look." }), [{ text: "Let me look." }, use("a")]);
    const [call, result] = step("a");
    const messages = [question, call, { role: "user", content: [...result.content, { text: "Again" }] }];
    assert.deepEqual(
      sent(LLAMA, {}, { messages }).messages.map(
        ({ role, content }) => `${role} ${content.flatMap(Object.keys)}`,
      ),
      ["user text", "assistant toolUse", "user toolResult", "assistant text", "user text"],
    );
  });

  it("gives signed and redacted reasoning back to the model that wrote it, in any Region, and to no other", () => {
    const said = [unsigned, signed, redacted].map((block) => ({ ...block, reasonedBy: HAIKU }));
    assert.deepEqual(replayed(HAIKU.replace("us.", "global."), ...said), [signed, redacted, use("a")]);
    for (const other of [OPUS, NOVA, UNKNOWN]) assert.deepEqual(replayed(other, ...said), [use("a")]);
  });

  it("leaves no message empty", () => {
    const messages = [question, { role: "assistant", content: [unsigned] }, question];
    assert.deepEqual(sent(NOVA, {}, { messages }).messages[1], textMessage("assistant", "(no output)"));
  });
});

describe("thinking", () => {
  const budget = (budget_tokens: number) => ({ thinking: { type: "enabled", budget_tokens } });
  for (const [modelId, fields, temperature] of [
    [HAIKU, budget(4096), undefined],
    [OPUS, { thinking: { type: "adaptive" }, output_config: { effort: "medium" } }, undefined],
    [OSS, { reasoning_effort: "medium" }, 0.2],
    [QWEN, { reasoning_config: "high" }, 0.2],
    [NOVA_2, { reasoningConfig: { type: "enabled", maxReasoningEffort: "medium" } }, 0.2],
    [NOVA, undefined, 0.2],
  ] as const) {
    it(`is asked of ${modelId} in its own form`, () => {
      const request = sent(modelId, { thinking: "medium", inferenceConfiguration: { temperature: 0.2 } });
      assert.deepEqual(
        [request.additionalModelRequestFields, request.inferenceConfig.temperature],
        [fields, temperature],
      );
    });
  }

  it("leaves room for an answer beyond the budget", () =>
    assert.equal(
      sent(HAIKU, { thinking: "medium", inferenceConfiguration: { maximumLength: 500 } }).inferenceConfig
        .maxTokens,
      4596,
    ));

  it("is off for a tool loop that another model began", () => {
    const fallbacks = [
      {
        foundationModel: HAIKU,
        inferenceConfiguration: fallbackInferenceOf("orchestration", HAIKU, {}, "low"),
      },
    ];
    const after = (reasonedBy: string) =>
      sent(
        HAIKU,
        { thinking: "low", fallbacks, ...fallbacks[0] },
        { messages: [question, ...step("a", { ...signed, reasonedBy }), ...step("b")] },
      );
    assert.deepEqual(
      [after(OPUS), after(HAIKU)].map((each) => each.additionalModelRequestFields),
      [undefined, budget(1024)],
    );
  });

  it("and a cache mark are taken from a template, for a model that has them", () => {
    const system = [{ type: "text", text: "$instruction$", cache_control: { type: "ephemeral" } }];
    const stage = {
      basePromptTemplate: JSON.stringify({ ...budget(1024), system, messages: [] }),
      inferenceConfiguration: { temperature: 1, topK: 128, maximumLength: 4096 },
    };
    const prompt = { system: "Be kind.", stableLength: 8 };
    const request = sent(HAIKU, stage, prompt);
    assert.deepEqual(
      [request.additionalModelRequestFields, request.system, request.inferenceConfig],
      [budget(1024), [{ text: "Be kind." }, POINT], { maxTokens: 4096 }],
    );
    for (const other of [OPUS, LLAMA])
      assert.equal(sent(other, stage, prompt).additionalModelRequestFields, undefined);
  });
});

describe("cache points", () => {
  const earlier = [question, textMessage("assistant", "Which?")];
  const cached = (modelId: string, stableLength: number, ...steps: Message[]) =>
    sent(
      modelId,
      { cache: true },
      { system: "Be kind. It is Monday.", stableLength, messages: [...earlier, question, ...steps] },
    );
  const marked = ({ messages }) =>
    messages.flatMap(({ content }, index) => (content.at(-1).cachePoint ? [index] : []));

  it("come before what varies, and change no text", () => {
    const request = cached(HAIKU, 8);
    assert.deepEqual(request.system, [{ text: "Be kind. " }, POINT, { text: "It is Monday." }]);
    assert.deepEqual(
      [systemOf(request), request.toolConfig.tools[1], marked(request)],
      ["Be kind. It is Monday.", POINT, []],
    );
    assert.deepEqual(cached(HAIKU, 0).system, [{ text: "Be kind. It is Monday." }]);
  });

  it("follow the earlier turns, and the question or a tool loop once that is long", () => {
    assert.deepEqual(marked(cached(HAIKU, 22)), [1, 2]);
    assert.deepEqual(marked(cached(HAIKU, 22, ...step("a"))), [1, 2]);
    assert.deepEqual(marked(cached(HAIKU, 22, ...step("a"), ...step("b"))), [1, 6]);
  });

  it("go only where the model takes them", () => {
    const count = (modelId: string) =>
      JSON.stringify(cached(modelId, 22, ...step("a"), ...step("b"))).split("cachePoint").length - 1;
    assert.deepEqual([HAIKU, NOVA, LLAMA, "anthropic.claude-3-haiku-20240307-v1:0"].map(count), [4, 1, 0, 0]);
  });
});
