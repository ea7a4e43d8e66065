import assert from "node:assert/strict";
import * as z from "zod";
import { outlineOf } from "../../../components/stages/prompts/outline";

describe("a reply's outline", () => {
  it("shows each field with its type or its choices", () => {
    const schema = z.object({
      state: z.enum(["open", "shut"]),
      lines: z.array(z.object({ count: z.int(), note: z.string().nullable() })),
      at: z.tuple([z.literal(1), z.boolean()]),
    });
    assert.equal(
      outlineOf(z.toJSONSchema(schema)),
      '{"state": "open" | "shut", "lines": [{"count": integer, "note": string | null}], "at": [1, boolean]}',
    );
  });

  it("ends where a schema is recursive", () => {
    const tree = z.object({ children: z.array(z.lazy(() => tree)) });
    assert.equal(outlineOf(z.toJSONSchema(tree)), '{"children": […]}');
  });
});
