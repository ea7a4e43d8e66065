import assert from "node:assert/strict";
import { join } from "node:path";
import { readSuite } from "../../../cli/eval/cases/read";
import { runCases } from "../../../cli/eval/case-runs";
import { scoreOf } from "../../../cli/eval/score";
import { localTarget } from "../../../cli/eval/targets/local";
import type { LocalRun } from "../../../cli/local-run";
import { deployLocally } from "../../../local/deployment";
import { scripted, type Script } from "../../../local/models/scripted";
import { selectModel } from "../../../local/models/select";
import { AWS_TYPES } from "../../../local/resource";
import type { Stack } from "../../../local/stack";
import { ROOT } from "../../support/command";
import { newsStack } from "../news/stacks";

const suite = readSuite(join(ROOT, "evals/news.yaml"));

/** Runs a stack whatever the rules say of it, as when they are all advisory. */
async function start(stack: Stack): Promise<LocalRun> {
  const deployment = await deployLocally(stack);
  return {
    stack,
    findings: [],
    model: selectModel("stand-in", stack),
    agent: deployment.agents[0]!,
    deployment,
  };
}

async function score(run: LocalRun, name?: string) {
  const target = localTarget(run);
  const cases = suite.cases.filter((one) => !name || one.name === name);
  return scoreOf(await runCases(cases, target, { repeat: 1, concurrency: 1 }), suite, target);
}

async function patternsShown(run: LocalRun, name: string) {
  const [scored] = (await score(run, name)).cases;
  return [...new Set(scored!.failures.map(({ pattern }) => pattern))];
}

describe("the news cases", () => {
  let run: LocalRun;
  before(async () => (run = await start(await newsStack("dev"))));
  after(() => run.deployment.close());

  it("all pass with the stand-in, which is labelled as no quality score", async () => {
    const { cases, caveat } = await score(run);
    assert.deepEqual(
      cases.filter(({ passed }) => !passed),
      [],
    );
    assert.match(caveat!, /no quality score/);
  });

  describe("detect in scripted output", () => {
    const search = (query: string, dates = {}) => ({ tool: "searchNews", input: { query, ...dates } });
    const invented = JSON.stringify({
      intent: "NEWS_SEARCH",
      confidence: 90,
      message: "See this.",
      articles: [
        { title: "Made up", url: "https://example.net/made-up", source: "Nobody", publishedAt: "2026-03-17" },
      ],
      other_links: [],
    });
    const faults: [fault: string, pattern: string, caseName: string, Script][] = [
      [
        "a search for a greeting",
        "tool-over-use",
        "a greeting needs no search",
        { orchestration: [search("hello"), "Hello!"] },
      ],
      [
        "one search made twice",
        "tool-over-use",
        "a bare topic means a search",
        { orchestration: [search("chip export"), search("chip export"), "Done."] },
      ],
      [
        "news from memory",
        "tool-under-use",
        "latest means a search",
        { orchestration: ["The act passed last year."] },
      ],
      [
        "an invented article",
        "tool-under-use",
        "an empty search invents nothing",
        { postProcessing: [invented] },
      ],
      [
        "JSON that is cut off",
        "broken-json",
        "articles are whole objects",
        { postProcessing: [invented.slice(0, 120)] },
      ],
      [
        "a list sent as text",
        "broken-json",
        "small talk has the same shape",
        {
          postProcessing: [
            '{"intent":"CHAT_ONLY","confidence":9,"message":"Hi","articles":"[]","other_links":[]}',
          ],
        },
      ],
      [
        "a bare list of results",
        "thin-answer",
        "the answer says what the rules are",
        { orchestration: [search("EU AI rules"), "Here are some results."] },
      ],
      [
        "words of time in a query",
        "unresolved-dates",
        "this weekend becomes dates",
        { orchestration: [search("election this weekend"), "Nothing."] },
      ],
      [
        "words of time as a date",
        "unresolved-dates",
        "this weekend becomes dates",
        { orchestration: [search("election", { from: "this weekend" }), "Nothing."] },
      ],
    ];
    for (const [fault, pattern, caseName, script] of faults) {
      it(`${fault}, as ${pattern}`, async () => {
        run.deployment.stub({ model: scripted(script, run.model.model) });
        assert.deepEqual(await patternsShown(run, caseName), [pattern]);
      });
    }
  });

  it("name a refusal of a fair question as such, not as broken JSON", async () => {
    const prod = await start(await newsStack("prod"));
    prod.deployment.stub({
      model: scripted({ preProcessing: ["<category>C</category>"] }, prod.model.model),
    });
    const shown = await patternsShown(prod, "a greeting needs no search").finally(() =>
      prod.deployment.close(),
    );
    assert.deepEqual(shown, ["wrong-refusal"]);
  });

  describe("detect with the stand-in", () => {
    const lose = (placeholder: string) => (stage: any) => {
      assert.ok(stage.basePromptTemplate.includes(placeholder));
      stage.basePromptTemplate = stage.basePromptTemplate.replaceAll(placeholder, "");
    };
    const set = (settings: object) => (stage: any) =>
      Object.assign(stage.inferenceConfigurations[0], settings);
    const faults: [
      fault: string,
      stage: string,
      damage: (stage: any) => void,
      caseName: string,
      pattern: string,
    ][] = [
      [
        "a lost $agent_scratchpad$",
        "ORCHESTRATION",
        lose("$agent_scratchpad$"),
        "one topic takes one search",
        "tool-over-use",
      ],
      ["a lost $question$", "ORCHESTRATION", lose("$question$"), "latest means a search", "tool-under-use"],
      [
        "a lost $prompt_session_attributes$",
        "ORCHESTRATION",
        lose("$prompt_session_attributes$"),
        "this week starts on Monday",
        "unresolved-dates",
      ],
      [
        "a lost $latest_response$",
        "POST_PROCESSING",
        lose("$latest_response$"),
        "the answer gives the figure",
        "thin-answer",
      ],
      [
        "a stop sequence",
        "POST_PROCESSING",
        set({ stopSequences: ["}"] }),
        "articles are whole objects",
        "broken-json",
      ],
      [
        "a low token limit",
        "POST_PROCESSING",
        set({ maxLength: 128 }),
        "a long list is finished",
        "broken-json",
      ],
    ];
    for (const [fault, promptType, damage, caseName, pattern] of faults) {
      it(`${fault} in ${promptType}, as ${pattern}`, async () => {
        const resources = structuredClone(run.stack.resources);
        const { props } = resources.find(({ type }) => type === AWS_TYPES.agent)! as any;
        damage(
          props.promptOverrideConfigurations[0].promptConfigurations.find(
            (stage) => stage.promptType === promptType,
          ),
        );
        const damaged = await start({ ...run.stack, resources });
        const shown = await patternsShown(damaged, caseName).finally(() => damaged.deployment.close());
        assert.ok(shown.includes(pattern), `It showed: ${shown.join()}`);
      });
    }
  });
});
