import assert from "node:assert/strict";
import { join } from "node:path";
import { runCases } from "../../../cli/eval/case-runs";
import { readSuite } from "../../../cli/eval/cases/read";
import { functionTarget } from "../../../cli/eval/targets/deployed-function";
import { deployLocally } from "../../../local/deployment";
import type { LocalDeployment } from "../../../local/deployment-types";
import { scripted } from "../../../local/models/scripted";
import { standIn } from "../../../local/models/stand-in/stand-in";
import { evaluateStack } from "../../../local/stack";
import { scratchFolder } from "../../cli/eval/scratch";
import { bedrockStages, ROOT } from "../../support/command";

const lines = ["a", "b"].map((sku) => ({ sku, count: 1 }));
const refund = { tool: "refund", input: { order: "007", lines, note: null } };
const locate = { tool: "locate", input: {} };

describe("eval --function, against the Lambda endpoint that dev serves", () => {
  const noProject = scratchFolder();
  let deployment: LocalDeployment;
  let env: Record<string, string>;
  let writes: number;
  before(async () => {
    deployment = await deployLocally(await evaluateStack({ directory: join(ROOT, "tests/support/desk") }));
    env = { AWS_ENDPOINT_URL_LAMBDA: deployment.endpoint };
  });
  after(() => deployment.close());

  const arnOf = (agent: string) => deployment.agents.find(({ name }) => name === agent)!.turnFunctionArn;

  /** A file of one case, whose model makes this call and then repeats the result. */
  function caseFile(call: typeof locate, keys: string) {
    const repeat = ({ messages }) =>
      `<answer>${messages.at(-1).content[0].toolResult.content[0].text}</answer>`;
    writes = 0;
    deployment.stub({
      model: scripted({ orchestration: [call, repeat] }, standIn()),
      services: { "https://ledger.invalid": () => new Response(`write ${++writes}`) },
    });
    return noProject.write("cases.yaml", `version: 1\ncases: [{ name: a, say: Go, ${keys} }]`);
  }

  async function failuresOf(arn: string, call: typeof locate, keys: string) {
    const target = functionTarget(arn, env);
    const { cases } = readSuite(caseFile(call, keys));
    const [{ runs }] = await runCases(cases, target, { repeat: 1, concurrency: 1 }).finally(() =>
      target.close(),
    );
    return runs[0].failures.map(({ message }) => message).join();
  }

  it("scores a Converse agent with no Pulumi project, and approves its call", async () => {
    const file = caseFile(
      refund,
      "approve: true, expect: { asksApproval: true, tool: refund, text: write 1 }",
    );
    const args = ["eval", file, "--function", arnOf("converse"), "--format", "json"];
    const { status, stdout, stderr } = await bedrockStages(args, { cwd: noProject.path, env });
    assert.equal(status, 0, stdout + stderr);
    const { outcomes, stages, caveat } = JSON.parse(stdout);
    assert.deepEqual(
      [outcomes[0].outcome, stages[0].stage, stages[0].calls, writes],
      ["mended", "ORCHESTRATION", 2, 1],
    );
    assert.match(caveat, /no quality score/);
  });

  for (const agent of ["converse", "classic"]) {
    it(`denies a call, gives a client's result, and fails a case that does not say, on ${agent}`, async () => {
      const run = (call: typeof locate, keys: string) => failuresOf(arnOf(agent), call, keys);
      const denied = "approve: false, expect: { asksApproval: true, calls: 0, text: { contains: denied } }";
      assert.deepEqual([await run(refund, denied), writes], ["", 0]);
      assert.match(
        await run(refund, "expect: { calls: 1 }"),
        /refund needs approval\. Give the turn approve: true or/,
      );
      assert.equal(writes, 0);
      assert.equal(
        await run(
          locate,
          "results: { locate: { city: Oslo } }, expect: { tool: locate, text: { contains: Oslo } }",
        ),
        "",
      );
      assert.match(await run(locate, "expect: { calls: 1 }"), /Give the turn results: \{ locate: … \}/);
      assert.match(await run(locate, "results: { locate: 7 }, expect: { calls: 1 }"), /fails its schema/);
    });
  }

  it("cannot run with a wrong ARN", async () => {
    await assert.rejects(failuresOf(`${arnOf("converse")}x`, locate, "expect: { calls: 0 }"), {
      name: "CannotRunError",
      message: /Give the agent's turnFunctionArn/,
    });
    assert.throws(() => functionTarget("turn"), /is not a Lambda function's ARN/);
  });
});
