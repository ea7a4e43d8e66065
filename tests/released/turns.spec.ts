import assert from "node:assert/strict";
import { deployLocally } from "../../local/deployment";
import { testStack } from "../../local/test-stack";
import type { TestStack } from "../../local/testing";
import { shopStack } from "../support/shop";
import { assertKept, fixture } from "./fixture";
import { INVOCATIONS, observeTurn, RUNTIMES, streamedLines, TURNS } from "./turns";

describe("a turn, as released", () => {
  const released = fixture("turns");
  let stack: TestStack;
  before(async () => (stack = testStack(await shopStack())));
  after(() => stack.close());

  for (const agent of RUNTIMES) {
    for (const name of Object.keys(TURNS)) {
      it(`keeps the reply, trace, steps and requests of ${name} on ${agent}`, async () => {
        assertKept(await observeTurn(stack, agent, name), released[`${name} on ${agent}`]);
      });
    }
  }
});

describe("the turn function, as released", () => {
  const released = fixture("lines");
  let deployment: Awaited<ReturnType<typeof deployLocally>>;
  before(async () => (deployment = await deployLocally(await shopStack())));
  after(() => deployment.close());

  for (const agent of RUNTIMES) {
    for (const [name, request] of Object.entries(INVOCATIONS)) {
      // A released reader takes any line that is not a trace for the end, so no line may be added.
      it(`streams the same lines for ${name} on ${agent}`, async () => {
        const { turnFunctionArn } = deployment.agents.find((each) => each.name === agent)!;
        const lines = await streamedLines(deployment.endpoint, turnFunctionArn, request);
        assertKept(lines, released[`${name} on ${agent}`]);
      });
    }
  }
});

describe("the comparison with the release", () => {
  const released = { steps: [{ name: "a" }] };

  it("passes an added member", () => assertKept({ steps: [{ name: "a", id: 1 }], usage: {} }, released));

  it("fails a lost or changed member, and a list of another length", () => {
    for (const steps of [[{}], [{ name: "b" }], [], [{ name: "a" }, { name: "a" }]])
      assert.throws(() => assertKept({ steps }, released), assert.AssertionError);
  });
});
