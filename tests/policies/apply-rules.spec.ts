import assert from "node:assert/strict";
import fc from "fast-check";
import { STAGES } from "../../bedrock/stages";
import { describeAgent } from "../../policies/describe";
import { UNKNOWN } from "../../policies/description";
import { applyRules } from "../../policies/apply-rules";
import {
  agent,
  json,
  knowledgeBase,
  memory,
  orchestration,
  post,
  pre,
  request,
  stops,
  template,
} from "./agents";
import { promptText } from "./arbitraries";

/** Mostly the right kind of value; otherwise unknown, absent or anything at all. */
const loosely = (right: fc.Arbitrary<unknown>) =>
  fc.oneof(
    { weight: 8, arbitrary: right },
    fc.constantFrom(UNKNOWN, undefined, null),
    fc.anything({ maxDepth: 1 }),
  );
const oneOf = (...words: string[]) => loosely(fc.constantFrom(...words));
const object = (fields: Record<string, fc.Arbitrary<unknown>>) => loosely(fc.record(fields));
const list = (item: fc.Arbitrary<unknown>) => loosely(fc.array(item, { maxLength: 6 }));

const anyStage = object({
  promptType: oneOf(...Object.values(STAGES), "ROUTING_CLASSIFIER", "constructor"),
  promptState: oneOf("ENABLED", "DISABLED"),
  promptCreationMode: oneOf("OVERRIDDEN", "DEFAULT"),
  parserMode: oneOf("OVERRIDDEN", "DEFAULT"),
  basePromptTemplate: loosely(
    fc.oneof(
      promptText,
      promptText.map((text) => json(text, text)),
      fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.stringify({ system: value, messages: [value] })),
    ),
  ),
  inferenceConfiguration: object({
    temperature: loosely(fc.double()),
    topP: loosely(fc.double()),
    topK: loosely(fc.integer()),
    maximumLength: loosely(fc.integer()),
    stopSequences: list(loosely(promptText)),
  }),
});

const anyAgent = object({
  foundationModel: oneOf("amazon.nova-pro-v1:0", "anthropic.claude-sonnet-4-6", "anthropic.claude-opus-4-7"),
  instruction: loosely(promptText),
  promptOverrideConfiguration: object({ overrideLambda: oneOf("arn"), promptConfigurations: list(anyStage) }),
  memoryConfiguration: object({ enabledMemoryTypes: list(oneOf("SESSION_SUMMARY")) }),
  knowledgeBases: list(object({ knowledgeBaseState: oneOf("ENABLED") })),
  actionGroups: list(object({ parentActionGroupSignature: oneOf("AMAZON.CodeInterpreter") })),
});

describe("applyRules", () => {
  it("finds nothing in a sound agent", () => {
    assert.deepEqual(applyRules(agent([pre(), orchestration(), knowledgeBase(), post(), memory()])), []);
  });

  it("says which resource, stage, value and template line is at fault", () => {
    const [{ message, ...finding }] = applyRules(
      agent([pre(), knowledgeBase(template("<answer_part>\n$search_results$\n$querry$"))]),
    );
    assert.match(message, /^support, KNOWLEDGE_BASE_RESPONSE_GENERATION: /);
    assert.deepEqual(finding, {
      rule: "misspelt-placeholder",
      severity: "error",
      resource: "support",
      stage: "KNOWLEDGE_BASE_RESPONSE_GENERATION",
      path: ["promptOverrideConfiguration", "promptConfigurations", 1, "basePromptTemplate"],
      templateLine: 3,
    });
  });

  it("reads keywords in any letter case", () => {
    const sloppy = post({
      promptType: " post_processing",
      promptCreationMode: "Overridden",
      ...stops("END_"),
    });
    assert.deepEqual(applyRules(agent([sloppy])), applyRules(agent([post(stops("END_"))])));
  });

  it("keeps the report short for a template full of strays", () => {
    const strays = Array.from({ length: 5000 }, (_, index) => `$name_${index}$`).join(" ");
    assert.equal(
      applyRules(agent([knowledgeBase(template(`$search_results$ <answer_part> ${strays}`))])).length,
      10,
    );
  });

  it("judges any input without throwing, in whole sentences", () => {
    fc.assert(
      fc.property(anyAgent, fc.boolean(), (value, preview) => {
        for (const { message } of applyRules(describeAgent(value, { resource: "any", preview }))) {
          assert.match(message, /^any(, [A-Z_]+)?: .+\. [A-Z].+\.$/);
          assert.doesNotMatch(message, /undefined|\[object/);
        }
      }),
      { numRuns: 1000 },
    );
  });

  it("raises no error because a value has become unknown", () => {
    const sound = request(
      [pre(), orchestration(stops("</answer>")), post({ parserMode: "OVERRIDDEN", ...stops() })],
      { overrideLambda: "arn" },
    );
    function* withOneUnknown(value: any): Generator {
      yield UNKNOWN;
      if (typeof value !== "object") return;
      for (const key of Object.keys(value)) {
        for (const member of withOneUnknown(value[key])) {
          yield Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: member });
        }
      }
    }
    for (const variant of withOneUnknown(sound)) {
      assert.deepEqual(applyRules(describeAgent(variant, { resource: "any", preview: true })), []);
    }
  });

  it("never quotes a value, since any may be a secret", () => {
    const secret = "swordfish";
    const texts = [secret, `$${secret}$ {{${secret}}} $question${secret}`, `{"${secret}": ${secret}}`];
    const stages = texts.flatMap((text) =>
      [pre, orchestration, knowledgeBase, post, memory].map((stage) =>
        stage({
          ...template(text),
          inferenceConfiguration: { topK: secret, stopSequences: [secret, `⏎${secret}`] },
        }),
      ),
    );
    const strangers = [pre({ promptType: secret }), pre({ promptType: secret })];
    const findings = applyRules(
      agent([...stages, ...strangers], { overrideLambda: secret, instruction: secret }),
    );
    assert.ok(new Set(findings.map(({ rule }) => rule)).size >= 10);
    assert.doesNotMatch(JSON.stringify(findings), new RegExp(secret, "i"));
  });
});
