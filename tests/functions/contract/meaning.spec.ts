import assert from "node:assert/strict";
import fc from "fast-check";
import { z } from "zod";
import { checkContract } from "../../../functions/contract/check";
import { DEFAULT_FALLBACK_TEXT } from "../../../functions/contract/replies";
import { damaged, KEEPING, verdictOn } from "./damage";

/** The reply, or "fallback". */
async function replyTo(shape: z.ZodRawShape, output: string, rest = {}) {
  const schema = z.object({ message: z.string(), ...shape }).nullable();
  const { reply, outcome } = await checkContract<any>({ schema, fallback: () => null, ...rest }, output);
  return outcome === "fallback" ? outcome : reply;
}
const numbers = z.array(z.number());
const orders = z.array(z.string());

describe("a reply's meaning", () => {
  const values: [z.ZodType, string, unknown?][] = [
    [numbers, "[2,000, 5]"],
    [numbers, "[2,500, 5]"],
    [numbers, "[2,500,5]", [2, 500, 5]],
    [numbers, "[1, 2, ..., 9]"],
    [numbers, "[1, 2 /* and 7 more */]"],
    [numbers, "[1, 2, // in euros\n]", [1, 2]],
    [numbers, "[1,,]"],
    [numbers, "[,]"],
    [numbers, '[1, "x"]'],
    [numbers, "[1, null, 3]"],
    [z.string(), String.raw`"C:\Users\tom"`],
    [z.string(), String.raw`'it\'s "so", ]'`, `it's "so", ]`],
    [z.string(), "2.0"],
    [z.string(), "unquoted"],
    [z.string(), '"Rates {up"} today"'],
    [z.string(), '"Rates" // up today"\n'],
    [z.number(), "sqrt(16)"],
    [z.number(), '"10"+"5"'],
    [z.number(), "-"],
    [z.number(), "010"],
    [z.number(), "12345678901234567891"],
    [z.number(), '"87"', 87],
    [z.number(), '1, "v": 2'],
    [z.boolean().default(true), "null"],
    [orders.default(["A1"]), "null", []],
    [z.record(z.string(), z.number()), '{"a": null}'],
    [z.array(z.object({ id: z.string().optional() })), '[{"number": "A1"}]'],
    [z.string(), '"<think>A fraud risk.</think>Hi"'],
    [z.string(), '"A fraud risk.</think>Hi"'],
    [
      z.string(),
      '"Use a <thinking> tag, or `<think>x</think>`"',
      "Use a <thinking> tag, or `<think>x</think>`",
    ],
  ];
  for (const [v, written, meant] of values) {
    it(`${meant === undefined ? "is not guessed" : "is kept"} for ${JSON.stringify(written)}`, async () => {
      const expected = meant === undefined ? "fallback" : { message: "Hi", v: meant };
      assert.deepEqual(await replyTo({ v }, `{"message":"Hi","v":${written}}`), expected);
    });
  }

  const defaults = { message: z.string().default(""), orders: orders.default([]) };
  const meant = { message: "Hi", orders: ["A1"] };
  const outputs: [z.ZodRawShape, string, unknown][] = [
    [{ orders }, '{"message":"Hi","Orders":["A1"]}', meant],
    [{ orders }, '{"message":"Hi","order_ids":["A1"]}', "fallback"],
    [defaults, '{"message":"Hi","order_ids":["A1"]}', "fallback"],
    [defaults, '{"message":"Hi","confidence":0.9}', { message: "Hi", orders: [] }],
    [defaults, `{"response":${JSON.stringify(meant)}}`, meant],
    [defaults, '{"status":500}', "fallback"],
    [{}, '{"error":{"message":"Throttled"}}', "fallback"],
    [{}, '{"message":"Hi","extra":"x"}', { message: "Hi" }],
    [{}, '{"message":"A longer draft"} No: {"message":"Hi"}', "fallback"],
    [{}, '{"message":"A draft"} No: {"mess', "fallback"],
    [{}, '<reasoning>{"message":"A fraud risk"}</reasoning>{"message":"Hi"}', { message: "Hi" }],
  ];
  for (const [shape, output, reply] of outputs) {
    it(`${reply === "fallback" ? "is not guessed" : "is kept"} in ${output}`, async () =>
      assert.deepEqual(await replyTo(shape, output), reply));
  }

  it("goes through a transform once, when the review hook changes the reply", async () => {
    const price = z.number().transform((n) => n * 100);
    const review = (reply: any) => ({
      ...reply,
      message: reply.message.trim(),
      lines: reply.lines.slice(1),
      extra: 1,
    });
    const output = '{"message":"Hi ","price":12.5,"lines":[{"price":1},{"price":2}]}';
    assert.deepEqual(await replyTo({ price, lines: z.array(z.object({ price })) }, output, { review }), {
      message: "Hi",
      price: 1250,
      lines: [{ price: 200 }],
    });
  });

  const fallbacks: [string, string | undefined, string][] = [
    ['<thinking>Draft: {"message":"A fraud risk"} No, too blunt', undefined, DEFAULT_FALLBACK_TEXT],
    ['<think>Draft: {"message":"A fraud risk"} No', "A", "A"],
    ["<reasoning>A fraud risk.</reasoning>Hi", undefined, "Hi"],
    ["", "<reasoning>A fraud risk.</reasoning>Hi", "Hi"],
  ];
  for (const [output, answer, message] of fallbacks) {
    it(`leaves reasoning out of the fallback for ${output || answer}`, async () => {
      const contract = {
        schema: z.object({ message: z.string() }),
        fallback: (message: string) => ({ message }),
      };
      const { outcome, reply } = await checkContract(contract, output, { answer });
      assert.deepEqual([outcome, reply], ["fallback", { message }]);
    });
  }

  for (const throughParser of [true, false]) {
    it(`survives generated damage, ${throughParser ? "after" : "without"} the parser`, () => {
      const property = fc.asyncProperty(damaged, async (sample) => {
        const { wrong, leaks, fits, outcome, reasons, reply } = await verdictOn(sample, throughParser);
        assert.deepEqual({ wrong, leaks, fits }, { wrong: false, leaks: false, fits: true });
        assert.equal(reasons.length === 0, outcome === "valid");
        assert.doesNotMatch(reasons.join(), /Rates|Zürich|example/);
        if (sample.kind in KEEPING) assert.notEqual(outcome, "fallback");
        if (outcome === "fallback") assert.doesNotMatch(reply.message, /"(items|title|url|rank)":/);
        if (sample.kind === "truncated")
          assert.ok([sample.known.message, DEFAULT_FALLBACK_TEXT].includes(reply.message));
      });
      return fc.assert(property, { seed: 1, numRuns: 1500 });
    });
  }
});
