import assert from "node:assert/strict";
import { readSuite } from "../../../cli/eval/cases/read";
import { junitReport } from "../../../cli/eval/report/junit";
import type { Report } from "../../../cli/eval/report/report";
import { textReport } from "../../../cli/eval/report/text";
import { runCases } from "../../../cli/eval/case-runs";
import { scoreOf } from "../../../cli/eval/score";
import type { Target } from "../../../cli/eval/targets/target";
import { call, observed } from "./observed";
import { scratchFolder } from "./scratch";

const CASES = `version: 1
patterns:
  rude: { cure: Ask for manners. }
  shape: { cure: Lower the temperature. }
always: { pattern: shape, outcome: valid }
cases:
  - { name: "flaky <&>", pattern: rude, say: flaky, expect: { text: please } }
  - { name: steady, pattern: shape, turns: [{ say: one }, { say: two }] }
  - { name: broken, pattern: rude, turns: [{ say: crash }, { say: never }] }
`;

describe("running and reporting an eval", () => {
  const folder = scratchFolder();
  const requests: Parameters<Target["turn"]>[0][] = [];
  const target: Target = {
    description: "a script",
    caveat: "Scripted: no quality score.",
    async turn(request) {
      requests.push(request);
      if (request.message === "crash")
        return observed({ outcome: "error", reasons: ["Throttled \u001b[2J]]>"] });
      const isFirstFlaky = request.message === "flaky" && requests.length === 1;
      return isFirstFlaky
        ? observed({ outcome: "fallback", text: "no" })
        : observed({ text: "please", steps: [call("find", {})] });
    },
    close: async () => undefined,
  };
  let report: Report;

  before(async () => {
    const suite = readSuite(folder.write("cases.yaml", CASES));
    const results = await runCases(suite.cases, target, { repeat: 4, concurrency: 2 });
    report = { file: "cases.yaml", passed: false, threshold: 1, ...scoreOf(results, suite, target) };
  });

  it("gives each run a conversation of its own, and stops one at an error", () => {
    const idsOf = (message: string) =>
      requests.filter((each) => each.message === message).map((each) => each.conversationId);
    assert.equal(new Set(idsOf("one")).size, 4);
    assert.deepEqual(idsOf("two"), idsOf("one"));
    assert.deepEqual(idsOf("never"), []);
  });

  it("scores cases, patterns, outcomes and stages", () => {
    assert.deepEqual(
      report.cases.map(({ passed, runs }) => [passed, runs.count]),
      [
        [false, 3],
        [true, 4],
        [false, 0],
      ],
    );
    assert.deepEqual(
      report.patterns.map(({ name, runs, elsewhere }) => [name, runs.count, runs.total, elsewhere]),
      [
        ["rude", 3, 4, 0],
        ["shape", 4, 4, 1],
      ],
    );
    assert.deepEqual(
      report.outcomes.map(({ outcome, turns }) => [outcome, turns.count]),
      [
        ["valid", 11],
        ["fallback", 1],
        ["error", 4],
      ],
    );
    assert.deepEqual(report.stages, [
      {
        stage: "tools",
        calls: 11,
        inputTokens: 0,
        outputTokens: 0,
        cacheReadTokens: 0,
        cacheWriteTokens: 0,
        usd: 0,
        medianMs: 5,
        p95Ms: 5,
      },
    ]);
  });

  it("names each failure's pattern and cure, in text that a terminal does not obey", () => {
    const text = textReport(report);
    assert.match(text, /\[rude\] Expected the text: "please", got "no" \(1 of 4 runs\)/);
    assert.match(text, /Usual cure for shape: Lower the temperature\./);
    assert.match(text, /7 of 12 runs passed \(58%; 95% interval 32% to 81%\).*\n.*no quality score/);
    assert.ok(!text.includes("\u001b[2J"));
  });

  it("writes JUnit in which text stays text", () => {
    const xml = junitReport(report);
    assert.match(xml, /<testsuite name="cases.yaml" tests="3" failures="2"/);
    assert.match(xml, /<testcase name="flaky &#60;&#38;&#62;" classname="rude"/);
    assert.match(xml, /<property name="caveat" value="Scripted/);
    assert.ok(!xml.includes("\u001b") && !xml.includes("]]>"));
  });

  it("starts no more runs once the target cannot run", async () => {
    let turns = 0;
    const failing = {
      ...target,
      turn: async () => (++turns === 1 ? Promise.reject(new Error("No model")) : observed()),
    };
    const [flaky] = readSuite(folder.write("cases.yaml", CASES)).cases;
    await assert.rejects(runCases([flaky!], failing, { repeat: 50, concurrency: 2 }), /No model/);
    await new Promise(setImmediate);
    assert.ok(turns <= 3, `${turns} turns ran`);
  });
});
