/// <reference types="mocha" />
import assert from "node:assert/strict";
import { loadStack, type TestStack } from "bedrock-stages/testing";
import type { Reply } from "./index";

describe("the agent, with a scripted model", () => {
  let stack: TestStack;
  before(async () => (stack = await loadStack({ policyConfig: "policy-config.json" })));
  after(() => stack.close());

  it("breaks no rule", () => assert.deepEqual(stack.findings, []));

  it("runs the tool, and replies in the contract's shape", async () => {
    const message = "Paris is open from 10:00 to 19:00.";
    const turn = await stack.ask<Reply>("When is the Paris shop open?", {
      script: {
        orchestration: [{ tool: "openingHours", input: { shop: "paris" } }, message],
        postProcessing: ['{"shops":["paris"]}'],
      },
    });
    assert.equal(turn.toolCalls[0]?.result, '{"shop":"paris","hours":"10:00 to 19:00"}');
    assert.deepEqual(turn.reply, { message, shops: ["paris"] });
  });
});
