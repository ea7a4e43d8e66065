import assert from "node:assert/strict";
import fc from "fast-check";
import { parse, stringify } from "yaml";
import { readYaml } from "../../bedrock/yaml";

const SMALL = { maxNesting: 20, maxElements: 1000 };
const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

describe("readYaml", () => {
  it("reads what the library does, aliases included", () => {
    const agrees = fc.property(fc.jsonValue({ maxDepth: 3 }), (value) => {
      const text = stringify({ first: value, again: [value, value] });
      assert.deepEqual(readYaml(text).value, parse(text));
    });
    fc.assert(agrees, { numRuns: 100, seed: 1 });
  });

  it("merges maps, and takes the latest anchor of a name", () => {
    const text = "a: &a { x: &n 1, y: 1 }\nb: &n 2\nc: { <<: *a, y: *n }\nd: *n";
    assert.deepEqual(readYaml(text).value, { a: { x: 1, y: 1 }, b: 2, c: { x: 1, y: 2 }, d: 2 });
  });

  it("reads an empty text as null", () => assert.equal(readYaml("# nothing\n").value, null));

  const refused: Record<string, [string, object]> = {
    "a bomb of empty lists": [
      `a0: &a0 []\n${lines(12, (n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`)}`,
      { limit: "maxElements" },
    ],
    "a long text repeated by aliases": [
      `- &a ${"x".repeat(5000)}\n${lines(20, () => "- *a")}`,
      { limit: "maxElements" },
    ],
    "a long list, before reading it all": [lines(5000, () => "- 1"), { limit: "maxElements", line: 334 }],
    "a block of many lines": [`a: |\n${lines(5000, () => " x")}`, { limit: "maxElements" }],
    "an alias inside its own anchor": ["a: &a [*a]", { limit: "maxNesting" }],
    "a repeated key": ["a: 1\nb: 2\na: 3", { line: 3, message: /must be unique/ }],
    "a second document": ["a: 1\n---\nb: 2", { line: 2, message: /second document/ }],
    "a merge of a number": ["<<: 1", { message: /must be maps/ }],
  };
  for (const [title, [text, error]] of Object.entries(refused)) {
    it(`refuses ${title}`, () => assert.throws(() => readYaml(text, SMALL), { name: "YamlError", ...error }));
  }
});
