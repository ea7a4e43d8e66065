import assert from "node:assert/strict";
import fc from "fast-check";
import { z } from "zod";
import { partialReply } from "../../../functions/contract/partial-reply";
import { contract as generated, damaged } from "./damage";

const schema = z.object({
  message: z.string(),
  total: z.number(),
  kind: z.enum(["refund", "refunded"]),
  card: z.string().transform((number) => number.slice(-4)),
  links: z.array(z.object({ url: z.url() })),
});
const contract = { schema, fallback: assert.fail };

describe("a partial reply", () => {
  const cases: [string, unknown, object?][] = [
    ["", undefined],
    ['{"mess', undefined],
    ['```json\n{"message":"It has', { message: "It has" }],
    ['"message":"Hi', { message: "Hi" }, { prefill: "{" }],
    ['<think>{"message":"Draft"}</think><final_response>{"total":12,', { total: 12 }],
    ['{"message":"Hi","total":12', { message: "Hi" }],
    ['{"message":"Hi \\ud83d', { message: "Hi " }],
    ['{"message":"Hi \ud83d', { message: "Hi " }],
    ['{"message":"Hi.<thi', { message: "Hi." }],
    [
      '{"reasoning":"Hm","links":[{"why":"Hm","url":"https://a.example"},{"url":"https://b',
      { links: [{ url: "https://a.example" }, {}] },
    ],
    ['{"total":1,"kind":"refund', { total: 1 }],
    ['{"card":"4111111111111111","kind":"refund",', { kind: "refund" }],
    ['{"message":{"why":"Hm"},"total":"Hm",', undefined],
    ['{"message":"<think>Hm</think>Hi",', undefined],
    ['<think>{"message":"Draft', undefined],
    ['{"message":"Draft', undefined, { prefill: "<thinking>" }],
    ['Perhaps {"message":"Draft', undefined],
    [`{"links":${"[".repeat(100_000)}`, undefined],
  ];
  for (const [output, reply, context] of cases) {
    it(`of ${JSON.stringify(output.slice(0, 80))}`, () =>
      assert.deepEqual(partialReply(contract, output, context), reply));
  }

  it("has the answer in its field", () => {
    const partial = partialReply({ ...contract, answerField: "message" }, '{"message":"Other","total":1,', {
      answer: "A",
    });
    assert.deepEqual(partial, { message: "A", total: 1 });
  });

  it("shows no reasoning and no half character, wherever generated output is cut", () => {
    const property = fc.property(damaged, ({ output }) => {
      for (let end = 0; end <= output.length; end += 3)
        assert.doesNotMatch(
          JSON.stringify(partialReply(generated, output.slice(0, end))) ?? "",
          /fraud|\\ud83d"/,
        );
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
