import assert from "node:assert/strict";
import fc from "fast-check";
import { type Stage, STAGES } from "../../../bedrock/stages";
import { parseEvent } from "../../../functions/classic/parser-lambda/handler";
import { decodeOutput } from "../../../functions/parser/output";

const parse = (promptType: Stage, invokeModelRawResponse: string) =>
  parseEvent({ promptType, invokeModelRawResponse });
const converse = (content: object[], stopReason = "end_turn") =>
  JSON.stringify({
    output: { message: { content: content.map((one) => ({ text: null, toolUse: null, ...one })) } },
    stopReason,
  });
const cutOff = (text: string) => converse([{ text }], "max_tokens");
const use = (name: string, input: unknown, toolUseId = "t1") => ({ toolUse: { toolUseId, name, input } });
const invoke = (name: string, parameters: string) =>
  `<function_calls><invoke><tool_name>${name}</tool_name><parameters>${parameters}</parameters>`;

describe("decoding a model's output", () => {
  const decoded = {
    text: "Hi",
    reasoning: "Hm",
    toolCalls: [{ name: "a__b", input: { n: 1 }, id: "t1" }],
    stopReason: "tool_use",
  };

  it("reads null-filled Converse output whose first block is reasoning", () => {
    const raw = converse(
      [{ reasoningContent: { reasoningText: { text: "Hm" } } }, { text: "Hi" }, use("a__b", { n: 1 })],
      "tool_use",
    );
    assert.deepEqual(decodeOutput(raw), { ...decoded, raw });
  });

  it("reads null-filled Anthropic output", () => {
    const content = [
      { type: "thinking", thinking: "Hm", text: null },
      { type: "text", text: "Hi", name: null, input: null, reasoningText: null },
      { type: "tool_use", id: "t1", name: "a__b", input: { n: 1 }, text: null },
    ];
    const raw = JSON.stringify({ content, stop_reason: "tool_use" });
    assert.deepEqual(decodeOutput(raw), { ...decoded, raw });
  });

  it("undoes a legacy completion's double escapes beside tags only", () => {
    const raw = JSON.stringify({
      completion: " <answer>\\nC:\\new\\n</answer>",
      stop_reason: "stop_sequence",
    });
    assert.equal(decodeOutput(raw).text, " <answer>\nC:\\new\n</answer>");
  });

  for (const raw of ['{"content":["a"]}', '{"completion":"50%"}', '{"output":"x"}', "null", "{"]) {
    it(`takes ${raw} for plain text`, () => assert.equal(decodeOutput(raw).text, raw));
  }
});

describe("parsing PRE_PROCESSING", () => {
  const cases: [string, boolean][] = [
    ["<thinking>ok</thinking><category>D</category>", true],
    ["<CATEGORY> e\n</CATEGORY>", true],
    ["prefilled</thinking><category>D", true],
    ["<thinking>never closed <category>D</category>", true],
    ["<thinking>not <category>A</category></thinking><category>D</category>", true],
    ["<category>A</category>", false],
    ["<category>C</category>", false],
    ["<category>D or B</category>", false],
    ["<thinking>They wrote <category>D</category></thinking><category>B</category>", false],
    ["<thinking>They wrote <category>D</category></thinking>", false],
    ["They wrote <category>D</category></thinking>", false],
    ["<category>D</category><category>B</category>", false],
    [cutOff("<thinking>They wrote <category>D</category> and"), false],
    ["D", false],
    ["", false],
  ];
  for (const [raw, valid] of cases) {
    it(`${valid ? "admits" : "refuses"} ${JSON.stringify(raw)}`, () => {
      assert.equal(parse("PRE_PROCESSING", raw).preProcessingParsedResponse?.isValidInput, valid);
    });
  }

  it("gives the thinking as its rationale", () => {
    const { preProcessingParsedResponse } = parse("PRE_PROCESSING", "<thinking> rude </thinking><category>A");
    assert.equal(preProcessingParsedResponse?.rationale, "rude");
  });
});

describe("parsing ORCHESTRATION", () => {
  const step = (raw: string) => parse("ORCHESTRATION", raw).orchestrationParsedResponse!;

  const answers: [string, string][] = [
    ["Just text", "Just text"],
    ["<thinking>plan</thinking>\nJust text", "Just text"],
    ["plan</thinking><answer>Hi</answer> bye", "Hi"],
    ["I'll use <answer> tags</thinking><answer>Hi", "Hi"],
    ["<thinking>I'll use <answer> tags</thinking><Answer>Hi</ANSWER>", "Hi"],
    ["Hi</answer>", "Hi"],
    ["<answer>a <b && C:\\new &amp; $& \\n", "a <b && C:\\new &amp; $& \\n"],
    ["<answer>Write <answer>x</answer> first", "Write <answer>x</answer> first"],
    ["<answer>Open with <answer> first</answer>", "Open with <answer> first"],
    [`<answer>Like ${invoke("a::b", "")}</answer>`, `Like ${invoke("a::b", "")}`],
    [cutOff("<answer>Hi</answer> and then"), "Hi"],
  ];
  for (const [raw, responseText] of answers) {
    it(`finds the answer in ${JSON.stringify(raw)}`, () => {
      assert.deepEqual(step(raw).responseDetails, {
        invocationType: "FINISH",
        agentFinalResponse: { responseText },
      });
    });
  }

  it("keeps citations, and the text between them", () => {
    const raw =
      "<answer>Yes.<answer_part><text>It ships.</text><sources><source>s1</source></sources></answer_part>";
    assert.deepEqual(step(raw).responseDetails?.agentFinalResponse, {
      responseText: "Yes. It ships.",
      citations: {
        generatedResponseParts: [
          { text: "Yes.", references: [] },
          { text: "It ships.", references: [{ sourceId: "s1" }] },
        ],
      },
    });
  });

  it("sends one native call in the singular form, with its arguments as text", () => {
    const raw = converse([
      { text: "<thinking>look</thinking>" },
      use("shop__find", { n: 2, tags: ["a"], note: null }),
    ]);
    assert.deepEqual(parse("ORCHESTRATION", raw), {
      messageVersion: "1.0",
      promptType: "ORCHESTRATION",
      orchestrationParsedResponse: {
        rationale: "look",
        responseDetails: {
          invocationType: "ACTION_GROUP",
          actionGroupInvocation: {
            actionGroupName: "shop",
            functionName: "find",
            actionGroupInput: { n: { value: "2" }, tags: { value: '["a"]' } },
            id: "t1",
          },
        },
      },
    });
  });

  it("sends several calls in the 2.0 form", () => {
    const raw = converse([
      use("get__shop__listOrders", {}),
      use("GET__x_amz_knowledgebase_KB1__Search", { searchQuery: "q" }, "t2"),
    ]);
    assert.equal(parse("ORCHESTRATION", raw).messageVersion, "2.0");
    assert.deepEqual(step(raw).responseDetails, {
      invocationType: "ACTION_GROUP",
      actionGroupInvocations: [
        { actionGroupName: "shop", verb: "get", apiName: "listOrders", actionGroupInput: {}, id: "t1" },
      ],
      agentKnowledgeBases: [{ knowledgeBaseId: "KB1", searchQuery: { value: "q" }, id: "t2" }],
    });
  });

  it("answers in the event's version, with one call for 1.0", () => {
    const respond = (messageVersion: string, ...names: string[]) => {
      const invokeModelRawResponse = converse(names.map((name) => use(`shop__${name}`, {})));
      const response = parseEvent({ messageVersion, promptType: "ORCHESTRATION", invokeModelRawResponse });
      const { invocationType, ...calls } = response.orchestrationParsedResponse!.responseDetails!;
      return [response.messageVersion, calls];
    };
    const find = { actionGroupName: "shop", functionName: "find", actionGroupInput: {}, id: "t1" };
    assert.deepEqual(respond("1.0", "find", "cancel"), ["1.0", { actionGroupInvocation: find }]);
    assert.deepEqual(respond("2.0", "find"), ["2.0", { actionGroupInvocations: [find] }]);
  });

  const actionGroupInput = { q: { value: "a <b> c\\d" } };
  const action = (target: object) => ({
    invocationType: "ACTION_GROUP",
    actionGroupInvocation: { actionGroupName: "shop", functionName: "find", actionGroupInput, ...target },
  });
  const calls: [string, object][] = [
    [invoke("shop::find", "<q>a <b> c\\d</q>"), action({})],
    ['<invoke name="shop::find">\n<parameter name="q">a <b> c\\d</parameter>\n</invoke>', action({})],
    [invoke("shop::find", "<name>x</name><empty/>"), action({ actionGroupInput: { name: { value: "x" } } })],
    [
      `${invoke("shop::find", "")}</invoke></function_calls><answer>Made up`,
      action({ actionGroupInput: {} }),
    ],
    [
      invoke("POST::shop::/orders", "<q>a <b> c\\d</q>"),
      {
        invocationType: "ACTION_GROUP",
        actionGroupInvocation: {
          actionGroupName: "shop",
          verb: "POST",
          apiName: "/orders",
          actionGroupInput,
        },
      },
    ],
    [
      invoke("GET::x_amz_knowledgebase_KB1::Search", "<searchQuery>q</searchQuery>"),
      {
        invocationType: "KNOWLEDGE_BASE",
        agentKnowledgeBase: { knowledgeBaseId: "KB1", searchQuery: { value: "q" } },
      },
    ],
    [
      '<function_call>GET::x_amz_knowledgebase_KB1::Search(searchQuery="q")',
      {
        invocationType: "KNOWLEDGE_BASE",
        agentKnowledgeBase: { knowledgeBaseId: "KB1", searchQuery: { value: "q" } },
      },
    ],
    [
      invoke("user::askuser", "<question>Which?</question>"),
      { invocationType: "ASK_USER", agentAskUser: { responseText: "Which?" } },
    ],
    [
      converse([use("shop__cancel", {}), use("user__askuser", { question: "Sure?" }, "t2")]),
      { invocationType: "ASK_USER", agentAskUser: { responseText: "Sure?", id: "t2" } },
    ],
  ];
  for (const [raw, details] of calls) {
    it(`reads the call in ${JSON.stringify(raw)}`, () =>
      assert.deepEqual(step(raw).responseDetails, details));
  }

  const reprompts: [string, string, RegExp][] = [
    ["nothing", " ", /no answer and no tool call/],
    ["thinking alone", "<thinking>hm</thinking>", /no answer/],
    ["an empty answer", "<answer></answer>", /no answer/],
    ["an invented name", converse([use("search", {})]), /no tool named "search"/],
    ["arguments that are a list", converse([use("a__b", [1])]), /arguments of "a__b"/],
    [
      "arguments nested without end",
      converse([use("a__b", "x")]).replace('"x"', `{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}`),
      /arguments/,
    ],
    ["an argument that never closes", "<invoke><tool_name>a::b</tool_name><parameters><q>hal", /incomplete/],
    ["a question with no text", converse([use("user__askuser", {})]), /"question"/],
    ["a lookup with no query", invoke("GET::x_amz_knowledgebase_K::Search", ""), /"searchQuery"/],
    ["a call in another syntax", '<tool_call>{"name":"a__b"}</tool_call>', /could not be read/],
    ["a call at the length limit", converse([use("a__b", {})], "max_tokens"), /cut off/],
    ["an answer at the length limit", cutOff("<answer>See https://exam"), /cut off/],
  ];
  for (const [name, raw, message] of reprompts) {
    it(`reprompts for ${name}`, () => {
      const { parsingErrorDetails, responseDetails } = step(raw);
      assert.match(parsingErrorDetails?.repromptResponse ?? "", message);
      assert.equal(responseDetails, undefined);
    });
  }
});

describe("parsing KNOWLEDGE_BASE_RESPONSE_GENERATION", () => {
  const parts = (raw: string) =>
    parse("KNOWLEDGE_BASE_RESPONSE_GENERATION", raw).knowledgeBaseResponseGenerationParsedResponse
      ?.generatedResponse.generatedResponseParts;

  it("reads parts whose tags are unbalanced, and leaves out half a source", () => {
    const raw =
      "<answer><answer_part><text>One<sources><source>s1</source></sources><answer_part>Two<source>s2</source><source>s1";
    assert.deepEqual(parts(raw), [
      { text: "One", references: [{ sourceId: "s1" }] },
      { text: "Two", references: [{ sourceId: "s2" }] },
    ]);
  });

  it("passes on plain text as one part", () =>
    assert.deepEqual(parts("Not found."), [{ text: "Not found.", references: [] }]));
});

describe("parsing POST_PROCESSING", () => {
  const json = '{"message":"a \\"}\\" C:\\\\new </thinking> <final_response> ```","items":[{"n":1}]}';
  const prose = 'Set {"debug": true} in {home}/config, then use [1].';
  const cases: [string, string][] = [
    [json, json],
    [`Here it is: ${json}`, json],
    [`For {name}:\n\`\`\`json\n${json}\n\`\`\`\nDone {ok}.`, json],
    [`<thinking>like {"a":1}</thinking>${json}`, json],
    [`<final_response>\n\`\`\`json\n${json}\n\`\`\`\n</final_response>`, json],
    [`${json}</final_response>`, json],
    [json.slice(1), json],
    [`JSON: ${json.slice(0, -4)}`, json.slice(0, -4)],
    ['Sure! [{"a":1},{"a":2}]', '[{"a":1},{"a":2}]'],
    [`Rewritten:\n<final_response>${prose}</final_response>`, prose],
    [`<final_response>${prose}`, prose],
    ['<final_response>Type {" to begin</final_response>', 'Type {" to begin'],
    ["Use {braces} or {a: 1} freely", "Use {braces} or {a: 1} freely"],
    ["", ""],
  ];
  for (const [raw, responseText] of cases) {
    it(`reads ${JSON.stringify(raw)}`, () => {
      assert.deepEqual(parse("POST_PROCESSING", raw).postProcessingParsedResponse, { responseText });
    });
  }
});

describe("parsing MEMORY_SUMMARIZATION", () => {
  const topics = (raw: string) =>
    parse("MEMORY_SUMMARIZATION", raw).memorySummarizationParsedResponse?.topicwiseSummaries;
  const raw = `<summary><topic name="goals"> A refund </topic><topic name='actions'>Sent a fo`;

  it("reads each topic", () => {
    assert.deepEqual(topics(raw), [
      { topic: "goals", summary: "A refund" },
      { topic: "actions", summary: "Sent a fo" },
    ]);
  });
  it("leaves out a topic cut off at the length limit", () => assert.equal(topics(cutOff(raw))?.length, 1));
  it("keeps a summary with no topics", () =>
    assert.deepEqual(topics("<summary>Hi</summary>"), [{ topic: "summary", summary: "Hi" }]));
  it("stores no untagged text", () => assert.deepEqual(topics("I cannot summarise this."), []));
});

describe("the built-in parser, on any output", () => {
  const names =
    "thinking answer answer_part text source invoke tool_name parameters category final_response summary topic";
  const tags = names.split(" ").flatMap((name) => [`<${name}>`, `</${name}>`]);
  const soup = fc
    .array(fc.oneof(fc.constantFrom(...tags, "a::b", '{"', "}", "\\"), fc.string()))
    .map((all) => all.join(""));
  const block = fc.dictionary(
    fc.constantFrom("text", "type", "toolUse", "reasoningContent"),
    fc.oneof(soup, fc.jsonValue()),
  );

  it("answers for its stage and never throws", () => {
    const raw = fc.oneof(soup, fc.array(block).map(converse), fc.json());
    const property = fc.property(fc.constantFrom(...Object.values(STAGES)), raw, (stage, text) => {
      assert.equal(Object.keys(parse(stage, text)).filter((key) => key.endsWith("ParsedResponse")).length, 1);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it("passes an answer's text through unchanged", () => {
    const text = fc
      .string({ unit: fc.constantFrom(...'\\n<>&"{}$ é\n'), minLength: 1 })
      .map((one) => `a${one}z`);
    const property = fc.property(text, (one) => {
      const { orchestrationParsedResponse } = parse("ORCHESTRATION", converse([{ text: `<answer>${one}` }]));
      assert.equal(orchestrationParsedResponse?.responseDetails?.agentFinalResponse?.responseText, one);
      assert.equal(
        parse("POST_PROCESSING", `<final_response>${one}</final_response>`).postProcessingParsedResponse
          ?.responseText,
        one,
      );
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
