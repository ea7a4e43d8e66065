import assert from "node:assert/strict";
import { bundledContract, formatterSchema } from "../../components/contract";

/** A contract with `message` and one more field. */
const withField = (field, value, rest = {}) =>
  bundledContract("Agent", {
    schema: (z) => z.object({ message: z.string(), v: field(z) }),
    fallback: (message) => ({ message, v: value }),
    ...rest,
  });

describe("a contract at preview", () => {
  const refused: [(z) => unknown, unknown, RegExp][] = [
    [(z) => z.date(), new Date(0), /`reply\.v` is a date\. Use z\.iso\.datetime/],
    [(z) => z.coerce.date(), new Date(0), /`reply\.v` is a date/],
    [(z) => z.bigint(), BigInt(0), /`reply\.v` is a bigint/],
    [(z) => z.set(z.string()), new Set(), /`reply\.v` is a set/],
    [
      (z) => z.array(z.object({ at: z.lazy(() => z.map(z.string(), z.int()).optional()) })),
      [],
      /`reply\.v\[\]\.at` is a map/,
    ],
    [(z) => z.string().transform((text) => new Date(text)), "2026-03-18", /`reply\.v` is a Date/],
  ];
  for (const [field, value, message] of refused) {
    it(`refuses ${String(field)}`, () => assert.throws(() => withField(field, value), message));
  }

  it("takes a date that ends as text, and a recursive schema", () => {
    const tree = (z) => z.lazy(() => z.array(tree(z)));
    assert.ok(withField((z) => z.coerce.date().transform((date) => date.toISOString()), "2026-03-18"));
    assert.ok(withField(tree, []));
  });

  const none = () => 0;
  const codeFields: [object, RegExp][] = [
    [{ supplied: { w: none } }, /`w` is not one\. The fields are: message, v\./],
    [{ answerField: "message", corrected: { message: none } }, /`message` is the `answerField`/],
    [{ supplied: { v: none }, corrected: { v: none } }, /`v` is in both/],
    [{ supplied: { message: none, v: none } }, /none can hold the answer/],
  ];
  for (const [rest, message] of codeFields) {
    it(`is refused with ${message.source}`, () =>
      assert.throws(() => withField((z) => z.number(), 0, rest), message));
  }

  it("asks the formatter for a corrected field, and not for a supplied one", () => {
    const asked = (rest) => formatterSchema(withField((z) => z.number(), 0, rest)).required;
    assert.deepEqual(asked({ supplied: { v: none } }), ["message"]);
    assert.deepEqual(asked({ corrected: { v: none } }), ["message", "v"]);
  });

  const answerFields: [(z) => unknown, object, RegExp][] = [
    [(z) => z.number(), { answerField: "v" }, /`v` is not one\. The string fields are: message\./],
    [(z) => z.string(), { answerField: "Message" }, /`Message` is not one/],
    [(z) => z.string().trim(), { answerField: "v" }, /has a transform/],
    [(z) => z.string(), { answerField: "v", schema: (z) => z.string() }, /must be one z\.object/],
    [(z) => z.string(), { reviewKeepsAnswer: true }, /`reviewKeepsAnswer` needs it/],
  ];
  for (const [field, rest, message] of answerFields) {
    it(`refuses an answer field with ${message.source}`, () =>
      assert.throws(() => withField(field, "", rest), message));
  }

  it("shows the formatter every field but the answer's", () => {
    assert.deepEqual(formatterSchema(withField((z) => z.number(), 0, { answerField: "message" })), {
      type: "object",
      properties: { v: { type: "number" } },
      required: ["v"],
    });
    assert.deepEqual(formatterSchema(withField((z) => z.number(), 0))?.required, ["message", "v"]);
    const schema = (z) => z.object({ message: z.string() });
    assert.equal(formatterSchema(withField(undefined, 0, { schema, answerField: "message" })), undefined);
  });
});
