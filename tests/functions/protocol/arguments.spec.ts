import assert from "node:assert/strict";
import fc from "fast-check";
import * as z from "zod";
import { argumentsAsText, typedArguments } from "../../../functions/protocol/arguments";

const schemaOf = (shape: z.ZodRawShape): any => z.toJSONSchema(z.object(shape), { io: "input" });
const typed = (type: z.ZodType, value: unknown) => typedArguments(schemaOf({ value: type }), { value }).value;

describe("a tool's arguments", () => {
  const cases: [z.ZodType, unknown, unknown][] = [
    [z.string(), "007", "007"],
    [z.string(), "12", "12"],
    [z.string(), 12, "12"],
    [z.string().nullable(), "null", "null"],
    [z.string().nullable(), null, null],
    [z.string().optional(), null, undefined],
    [z.number(), "3", 3],
    [z.number(), "three", "three"],
    [z.number(), "12345678901234567890", "12345678901234567890"],
    [z.number().optional(), " ", undefined],
    [z.boolean(), "True", true],
    [z.array(z.number()), ["3", 4], [3, 4]],
    [z.array(z.boolean()), ["true"], [true]],
    [z.array(z.string()), [12], ["12"]],
    [z.array(z.string()), "[a, 'b c']", ["a", "b c"]],
    [z.array(z.string()), "12", ["12"]],
    [z.array(z.object({ count: z.int() })), '[{"count":"2"}]', [{ count: 2 }]],
    [z.array(z.object({ count: z.int() })), '{"count":2}', [{ count: 2 }]],
    [z.union([z.string(), z.number()]), "3", "3"],
  ];
  for (const [type, given, expected] of cases) {
    it(`reads ${JSON.stringify(given)} as ${JSON.stringify(expected)}, for ${JSON.stringify(schemaOf({ type }).properties.type)}`, () => {
      assert.deepEqual(typed(type, given), expected);
    });
  }

  it("are the same values after travelling as text", () => {
    const line = z.object({ sku: z.string(), count: z.int(), gift: z.boolean().nullable() });
    const schema = schemaOf({
      id: z.string(),
      lines: z.array(line),
      to: line.nullable(),
      price: z.number().nullable(),
    });
    const text = fc.oneof(fc.string(), fc.constantFrom("007", "null", "true", "12", "[1]", '"a"'));
    const plain = { noNullPrototype: true };
    const lines = fc.record({ sku: text, count: fc.integer(), gift: fc.option(fc.boolean()) }, plain);
    fc.assert(
      fc.property(
        fc.record(
          { id: text, lines: fc.array(lines), to: fc.option(lines), price: fc.option(fc.integer()) },
          plain,
        ),
        (input) => {
          assert.deepEqual(typedArguments(schema, input), input);
          assert.deepEqual(typedArguments(schema, argumentsAsText(input), true), input);
        },
      ),
    );
  });
});
