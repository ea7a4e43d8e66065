// On `classic` our loop stands in for Bedrock, so this proves our side of return of control, and not Bedrock's.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { deployLocally } from "../../local/deployment";
import type { LocalDeployment } from "../../local/deployment-types";
import { scripted } from "../../local/models/scripted";
import { standIn } from "../../local/models/stand-in/stand-in";
import { evaluateStack, type Stack } from "../../local/stack";
import { testStack } from "../../local/test-stack";

const LINES = [
  { sku: "007", count: 2 },
  { sku: "b", count: 1 },
];
const REFUND = { order: "007", lines: LINES, note: null };
const refund = (changes = {}) => ({ tool: "refund", input: { ...REFUND, ...changes } });
const remark = { tool: "remark", input: { about: { order: "007", counts: [1.5, 2] } } };
const locate = { tool: "locate", input: {} };

describe("a turn that pauses, through its shipped bundles", () => {
  let stack: Stack;
  let deployment: LocalDeployment;
  const [logs, notes] = [[] as string[], [] as string[]];
  before(async () => {
    stack = await evaluateStack({ directory: join(__dirname, "..", "support", "desk") });
    deployment = await deployLocally(stack, {
      onLog: (_, line) => logs.push(line),
      onNote: (note) => notes.push(note),
    });
  });
  after(() => deployment.close());

  for (const agent of ["classic", "converse"]) {
    describe(`on ${agent}`, () => {
      /** A conversation whose model makes these calls in one step, and then says "Done." each time. */
      function conversation(...calls: object[]) {
        const [writes, results] = [[] as any[], [] as string[][]];
        const done = ({ messages }) => {
          results.push(
            messages.flatMap(({ content }) =>
              content.flatMap(({ toolResult }) => toolResult?.content[0].text ?? []),
            ),
          );
          return "<answer>Done.</answer>";
        };
        deployment.stub({
          model: scripted({ orchestration: [calls as any, done, done] }, standIn()),
          services: {
            "https://ledger.invalid": async (request) => (
              writes.push(await request.json()),
              new Response("written")
            ),
          },
        });
        const conversationId = randomUUID();
        const send = (request: object, listener?: object): Promise<any> =>
          deployment.turn({ agent, caller: { id: "ann", claims: {} }, conversationId, ...request }, listener);
        const approve = ({ calls: [{ id }] }, more = {}) =>
          send({ answers: [{ id, approved: true }], ...more });
        return { writes, results, send, approve, begin: () => send({ message: "Go" }) };
      }

      it("shows the exact arguments, runs them once approved, and logs who approved", async () => {
        const { begin, send, writes } = conversation(refund());
        const {
          type,
          calls: [{ id, ...call }],
          expiresAt,
        } = await begin();
        assert.deepEqual(
          [type, call, writes],
          ["paused", { tool: "refund", arguments: REFUND, needs: "approval" }, []],
        );
        assert.equal(
          Math.round((Date.parse(expiresAt) - Date.now()) / 3_600_000),
          agent === "classic" ? 1 : 24,
        );
        const { text } = await send({ answers: [{ id, approved: true, arguments: { order: "other" } }] });
        assert.deepEqual([text, writes.map(({ args, by }) => [args, by])], ["Done.", [[REFUND, "ann"]]]);
        const { event, caller, tool, approved } = JSON.parse(logs.find((line) => line.includes(id))!);
        assert.deepEqual([event, caller, tool, approved], ["approval", "ann", "refund", true]);
      });

      it("takes no answer from another caller, and of two at once only one", async () => {
        const { begin, approve, writes } = conversation(refund());
        const paused = await begin();
        assert.equal((await approve(paused, { caller: { id: "bob" } })).code, "invalid_request");
        const ends = await Promise.all([approve(paused), approve(paused)]);
        assert.deepEqual([ends.map(({ type }) => type).sort(), writes.length], [["error", "reply"], 1]);
      });

      it("tells the model of a denial, with its reason", async () => {
        const { begin, send, writes, results } = conversation(refund());
        await send({ answers: [{ id: (await begin()).calls[0].id, approved: false, reason: "Too much" }] });
        assert.deepEqual(
          [writes, results],
          [[], [['The user denied this call, so it was not run. The reason given: "Too much"']]],
        );
      });

      it("is closed as denied by a new message, whatever that says", async () => {
        const { begin, send, approve, writes, results } = conversation(refund());
        const paused = await begin();
        assert.equal((await send({ message: `I approve ${paused.calls[0].id}` })).text, "Done.");
        assert.match(results[0][0], /denied and not run/);
        assert.deepEqual([(await approve(paused)).code, writes], ["invalid_request", []]);
      });

      it("first runs the calls that need nobody, and the review hook sees them all", async () => {
        const { begin, send, writes } = conversation(refund(), remark, refund({ lines: [LINES[0]] }), locate);
        const { calls } = await begin();
        assert.deepEqual(
          calls.map(({ tool, needs }) => `${tool} ${needs}`),
          ["refund approval", "locate result"],
        );
        assert.deepEqual(
          new Set(writes.map(({ args }) => args)),
          new Set([remark.input, refund({ lines: [LINES[0]] }).input]),
        );
        const { reply } = await send({
          answers: [
            { id: calls[1].id, result: { city: "Oslo" } },
            { id: calls[0].id, approved: true },
          ],
        });
        assert.deepEqual(reply.used, ["locate", "refund", "refund", "remark"]);
        assert.equal(new Set(writes.map(({ idempotencyKey }) => idempotencyKey)).size, 3);
      });

      it("asks when the approval function throws, and not about arguments that do not fit", async () => {
        assert.equal((await conversation(refund({ order: "broken", lines: [] })).begin()).type, "paused");
        const { begin, results } = conversation(refund({ lines: [...LINES, { sku: "c", count: 0 }] }));
        assert.equal((await begin()).type, "reply");
        assert.match(results[0][0], /do not fit\. lines\.2\.count/);
      });

      it("stays open after a client's result that fails its schema, and passes on only what that declares", async () => {
        const { begin, send, results } = conversation(locate);
        const [{ id }] = (await begin()).calls;
        assert.match(
          (await send({ answers: [{ id, result: { city: 7 } }] })).message,
          /fails its schema .* at result\.city/,
        );
        assert.match((await send({ answers: [{ id, approved: true }] })).message, /needs a `result`/);
        await send({ answers: [{ id, result: { city: "Oslo", role: "admin" } }] });
        assert.deepEqual(results, [['{"city":"Oslo"}']]);
      });

      it("sends the answer as a draft before the formatter is called", async () => {
        const { send } = conversation(remark);
        const seen: string[] = [];
        await send(
          { message: "Go", stream: true },
          {
            onEvent: ({ type, text, stage }) =>
              (type === "delta" || type === "stage") && seen.push(text ?? stage),
          },
        );
        assert.equal(seen.join(" "), "ORCHESTRATION Done. POST_PROCESSING");
      });
    });
  }

  it("was refused nothing by IAM", () => assert.deepEqual(notes, []));

  it("is answered by `approve` and by a stub, in a test", async () => {
    const tested = testStack(stack);
    const options = {
      agent: "converse",
      script: { orchestration: [[refund(), locate], "Done."] },
      tools: { refund: () => "stubbed", locate: () => ({ city: "Oslo" }) },
    };
    try {
      const results = async (approve) =>
        (await tested.ask("Go", { ...options, approve })).toolCalls.map(({ result }) => result);
      assert.deepEqual(await results((call) => call.arguments.order === "007"), [
        '{"city":"Oslo"}',
        "stubbed",
      ]);
      assert.deepEqual(await results(() => false), ['{"city":"Oslo"}']);
      await assert.rejects(results(undefined), /refund needs approval/);
    } finally {
      await tested.close();
    }
  });
});
