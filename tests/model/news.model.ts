// The model is real and very weak. This shows that the stages reach it and that the contract holds, and scores no prompt.
import assert from "node:assert/strict";
import { join } from "node:path";
import * as z from "zod";
import { replySchema } from "../../news/reply";
import { decodeOutput } from "../../functions/parser/output";
import { type ModelStep, type Step } from "../../functions/protocol/timeline";
import { selectModel } from "../../local/models/select";
import { loadStack, type Model, type Script } from "../../local/testing";
import { bedrockStages, ROOT } from "../support/command";
import { SHOP } from "../support/shop";
import { startOllama, type Ollama } from "./ollama";
import { timelineOfTraces } from "../support/traces";

const QUESTION = "What is the latest on EU AI regulation?";

const NOW = "2026-03-18T10:00:00Z";

/** Left alone, so weak a model often writes on until the limit, and sometimes writes nothing at all. */
const brief = (maxTokens: number) => ({ inference: { maxTokens, temperature: 0 } });

function assertReached(steps: Step[], stage: string) {
  const step = steps.find((each): each is ModelStep => each.kind === "model" && each.stage === stage);
  assert.ok(step && step.inputTokens > 100 && step.outputTokens > 0, `${stage} did not reach the model`);
}

describe("a real model, through Ollama", () => {
  let ollama: Ollama;
  let model: Model;
  before(async () => {
    ollama = await startOllama();
    ({ model } = selectModel(ollama.flag, { region: "us-east-1", setup: {} }, ollama.env));
  });
  after(() => ollama?.stop());

  async function askNews(config: Record<string, unknown>, script?: Script) {
    const stack = await loadStack({ directory: ROOT, config });
    const turn = await stack.ask(QUESTION, { model, script, now: NOW }).finally(() => stack.close());
    console.log(`      ${turn.outcome} ${turn.reasons.join(" ")}`);
    replySchema(z).parse(turn.reply);
    return turn;
  }

  it("gets PRE_PROCESSING on prod from `ask`, and the reply fits", async () => {
    const args = ["ask", QUESTION, "--stack", "prod", "--model", ollama.flag, "--json"];
    const { status, stdout, output } = await bedrockStages(args, { env: ollama.env });
    assert.equal(status, 0, output);
    const { reply, outcome, trace, model } = JSON.parse(stdout);
    console.log(`      ${outcome}`);
    assert.equal(model.isStandIn, false);
    assertReached(timelineOfTraces(trace).steps, "PRE_PROCESSING");
    replySchema(z).parse(reply);
  });

  it("gets ORCHESTRATION and POST_PROCESSING on dev, and the reply fits", async () => {
    const { steps } = await askNews({ stages: { orchestration: brief(300), postProcessing: brief(300) } });
    assertReached(steps, "ORCHESTRATION");
    assertReached(steps, "POST_PROCESSING");
  });

  it("writes JSON of the schema's shape when the formatter is constrained, on converse", async () => {
    const stages = { postProcessing: { ...brief(300), constrained: true } };
    const config = { runtime: "converse", model: "us.anthropic.claude-haiku-4-5-20251001-v1:0", stages };
    const { steps } = await askNews(config, { orchestration: ["I found nothing."] });
    assert.match(
      decodeOutput((steps.at(-1) as ModelStep).rawOutput!).text,
      /^\{\s*"intent":\s*"(CHAT_ONLY|NEWS_SEARCH|TOPIC_ANALYSIS|NO_RESULTS)"/,
    );
  });

  it("is scored by `eval`, which shows its tokens and calls it no stand-in", async () => {
    const cases = [join(ROOT, "evals/news.yaml"), "--only", "a greeting", "--threshold", "0"];
    const args = ["eval", ...cases, "--agent", "stages", "--model", ollama.flag, "--format", "json"];
    const { status, stdout, output } = await bedrockStages(args, {
      cwd: join(__dirname, "formats"),
      env: ollama.env,
    });
    assert.equal(status, 0, output);
    const { caveat, stages } = JSON.parse(stdout);
    assert.equal(caveat, undefined);
    // This agent samples, so its turn may end before POST_PROCESSING.
    assert.equal(stages[0].stage, "ORCHESTRATION");
    assert.ok(stages[0].inputTokens > 100);
  });

  it("gets the knowledge-base and memory stages, and a tool's result, of another agent", async () => {
    const stack = await loadStack({ directory: SHOP });
    const reached = new Set<string>();
    const counting: Model = async (request, signal) => {
      const response = await model({ ...request, inferenceConfig: { maxTokens: 40 } }, signal);
      if (response.usage.outputTokens > 0) reached.add(request.requestMetadata!.stage);
      return response;
    };
    // The model calls no tool by itself, so its first step is scripted, and it takes over with the result.
    const lookUp = { tool: "Search", input: { searchQuery: "refund" } };
    const retell = async (request) => (await counting(request)).output.message.content[0].text || "Nothing.";
    const script = { preProcessing: ["<category>D</category>"], orchestration: [lookUp, retell, "Done."] };
    const options = { agent: "converse", model: counting, script };
    try {
      await stack.ask("How long does a refund take?", { ...options, conversation: "c" });
      await stack.end("c", options);
    } finally {
      await stack.close();
    }
    assert.deepEqual(
      [...reached],
      ["KNOWLEDGE_BASE_RESPONSE_GENERATION", "ORCHESTRATION", "POST_PROCESSING", "MEMORY_SUMMARIZATION"],
    );
  });
});
