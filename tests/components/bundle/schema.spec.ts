import assert from "node:assert/strict";
import * as z from "zod";
import * as z3 from "zod/v3";
import { BundledSchema } from "../../../components/bundle/schema";

describe("a schema given as a value", () => {
  it("must be some file's export", () => {
    const given = z.object({ id: z.string() });
    assert.throws(
      () => new BundledSchema("`schema`", given),
      /`schema` is a schema that no other file exports/,
    );
  });

  it("must be from zod 4", () => {
    assert.throws(() => new BundledSchema("`schema`", z3.object({}) as never), /version 4 of "zod"/);
  });
});
