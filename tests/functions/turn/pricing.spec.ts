import assert from "node:assert/strict";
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
