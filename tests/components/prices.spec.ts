import assert from "node:assert/strict";
import { calcPrice, findProvider } from "@pydantic/genai-prices";
import fc from "fast-check";
import { resolvePrices } from "../../components/prices";
import { usdOf } from "../../functions/protocol/price";

const priceOf = (model: string) => resolvePrices([model])[model];
const ARN = "arn:aws:bedrock:us-east-1:111122223333";

describe("a model's price", () => {
  it("is its list price, which differs between a regional profile and a global one", () => {
    const sonnet = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
    assert.deepEqual(priceOf("global.anthropic.claude-sonnet-4-6"), sonnet);
    assert.deepEqual(priceOf(`${ARN}:inference-profile/global.anthropic.claude-sonnet-4-6`), sonnet);
    assert.equal(priceOf("us.anthropic.claude-sonnet-4-6")!.input, 3.3);
  });

  it("is unknown for a model that is not listed, or that only shares a listed one's name", () => {
    const models = [
      "acme.new-model-v1:0",
      `${ARN}:application-inference-profile/abc123`,
      `${ARN}:custom-model/amazon.nova-lite-v1:0:300k/abc123`,
    ];
    assert.deepEqual(Object.values(resolvePrices(models)), [undefined, undefined, undefined]);
  });

  it("is the one that was given, whole", () => {
    const given = { "us.anthropic.claude-sonnet-4-6": { input: 1, output: 2 } };
    assert.deepEqual(resolvePrices(Object.keys(given), given), given);
  });

  it("gives what the price library does, for short and long prompts", () => {
    const models = findProvider({ providerId: "aws" })!
      .models.map(({ id }) => id.replace(/^regional\./, "us."))
      .filter(priceOf);
    assert.ok(models.length > 80 && models.some((model) => priceOf(model)!.longPrompt));
    const count = fc.nat(200_000);
    const property = fc.property(
      fc.constantFrom(...models),
      fc.record({ inputTokens: count, outputTokens: count, cacheReadTokens: count, cacheWriteTokens: count }),
      (model, tokens) => {
        const usage = {
          input_tokens: tokens.inputTokens + tokens.cacheReadTokens + tokens.cacheWriteTokens,
          output_tokens: tokens.outputTokens,
          cache_read_tokens: tokens.cacheReadTokens,
          cache_write_tokens: tokens.cacheWriteTokens,
        };
        const expected = calcPrice(usage, model, { providerId: "aws" })!.total_price;
        return Math.abs(usdOf(tokens, priceOf(model)!) - expected) < 1e-9;
      },
    );
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
