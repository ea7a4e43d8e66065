import assert from "node:assert/strict";
import { eventsOf } from "../../../functions/protocol/events";
import { TimelineBuilder } from "../../../functions/protocol/timeline";
import { usageOf } from "../../../functions/protocol/usage";
import { withPrices } from "../../../functions/turn/pricing";

const prices = { "us.amazon.nova-pro-v1:0": { input: 1, output: 5 } };
const NONE = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };

function costOf(
  model: string | undefined,
  more = {},
  usage = { ...NONE, inputTokens: 500, outputTokens: 100 },
) {
  const events: any[] = [];
  const emit = withPrices((happening) => String(events.push(happening)), { prices, ...more });
  const call = emit({ type: "modelCall", stage: "ORCHESTRATION", model, prompt: "" });
  emit({ type: "modelResult", output: "Hello", usage, ms: 1 }, call);
  return events[1].usage.usd;
}

describe("the cost of a call that a Bedrock agent's trace reports", () => {
  it("is the profile's, when the trace names the model behind it", () => {
    assert.equal(costOf("amazon.nova-pro-v1:0"), 0.001);
  });

  it("is that of the agent's one model, when the trace names none", () => {
    assert.equal(costOf(undefined, { onlyModel: "us.amazon.nova-pro-v1:0" }), 0.001);
  });

  it("is unknown without a model, a price or a token count", () => {
    const costs = [costOf(undefined), costOf("constructor"), costOf("us.amazon.nova-pro-v1:0", {}, NONE)];
    assert.deepEqual(costs, [undefined, undefined, undefined]);
  });
});

describe("the cost of a turn whose call failed after a second", () => {
  function turnCost(model: string, name: string) {
    const { add, timeline } = new TimelineBuilder();
    const emit = withPrices(eventsOf("turn", add), { prices });
    const call = emit({ type: "modelCall", stage: "ORCHESTRATION", model, prompt: "é".repeat(1500) });
    emit({ type: "modelFailed", failure: { name, message: "" }, ms: 1000 }, call);
    return usageOf(timeline.steps).usd;
  }

  it("is that of 1,000 tokens in and 200 out, for 3,000 bytes that were cut off", () => {
    for (const name of ["Cancelled", "AbortError", "ModelStreamErrorException"])
      assert.equal(turnCost("us.amazon.nova-pro-v1:0", name), 0.002);
  });

  it("is unknown when the model that was cut off has no price", () => {
    assert.equal(turnCost("acme.new", "AbortError"), undefined);
  });

  it("is nothing when Bedrock refused the call", () => {
    for (const model of ["us.amazon.nova-pro-v1:0", "acme.new"])
      assert.equal(turnCost(model, "ThrottlingException"), 0);
  });
});
