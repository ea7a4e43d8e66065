import assert from "node:assert/strict";
import { outputSchemaOf } from "../../../components/stages/constraint";

const OBJECT = { type: "object", properties: { ok: { type: "boolean" } } };

const held = (constrained, args = {}, schema: object = OBJECT) =>
  outputSchemaOf(
    {
      runtime: "converse",
      model: "us.amazon.nova-lite-v1:0",
      instruction: "",
      stages: { postProcessing: { constrained } },
      ...args,
    },
    schema,
  );

describe("the setting `constrained`", () => {
  it('is on with "auto" where it is known to work', () =>
    assert.deepEqual(JSON.parse(held("auto")), { ...OBJECT, additionalProperties: false }));

  it('is off with "auto" on Classic, for an unknown model, and for a schema that cannot be held', () => {
    const llama = "meta.llama3-3-70b-instruct-v1:0";
    for (const args of [{ runtime: "classic" }, { model: llama }, { fallbackModels: [llama] }])
      assert.equal(held("auto", args), undefined);
    for (const schema of [{ type: "array" }, { type: "object" }])
      assert.equal(held("auto", {}, schema), undefined);
  });

  it("refuses a list for a model that must call a tool", () =>
    assert.throws(() => held(true, {}, { type: "array" }), /takes only an object/));
});
