import assert from "node:assert/strict";
import { PIN_FILE, pinFileText, readPins } from "../../../components/mcp/pin-file";
import { projectWith } from "../../support/project";

const search = { name: "search", description: "Café", readOnly: true, inputSchema: { type: "object" } };
const PINS = new Map([["desk", [search]]]);
const TEXT = pinFileText(PINS);

const read = (content: string | Buffer) => readPins(projectWith({ [PIN_FILE]: content }));
const withTools = (...desk: object[]) => JSON.stringify({ version: 1, servers: { desk } });

describe("the pin file", () => {
  it("is read the same however an editor saved it", () => {
    for (const text of [TEXT, `\uFEFF${TEXT}`, TEXT.replaceAll("\n", "\r\n"), withTools(search)])
      assert.deepEqual(read(text), PINS);
  });

  it("has one text for the same pins, in any order", () => {
    const tools = [search, { ...search, name: "open" }];
    assert.equal(
      pinFileText(new Map(Object.entries({ b: tools, a: [] }))),
      pinFileText(new Map(Object.entries({ a: [], b: tools.toReversed() }))),
    );
  });

  it("spells out characters that a reviewer could not see", () => {
    const pins = new Map([["desk", [{ ...search, description: "a\u200b\u202e\u{E0041}" }]]]);
    assert.ok(pinFileText(pins).includes(String.raw`"a\u200b\u202e\udb40\udc41"`));
    assert.deepEqual(read(pinFileText(pins)), pins);
  });

  const deep = JSON.parse(`${'{"type":"object","items":'.repeat(70)}1${"}".repeat(70)}`);
  const faults: Record<string, [string | Buffer, RegExp]> = {
    "UTF-16": [Buffer.from(`\uFEFF${TEXT}`, "utf16le"), /it is not saved as UTF-8/],
    "a merge conflict": [`<<<<<<< HEAD\n${TEXT}`, /not valid JSON/],
    "a later version": [TEXT.replace('"version": 1', '"version": 2'), /needs a newer bedrock-stages/],
    "a misspelt key": [TEXT.replace("readOnly", "readonly"), /servers\.desk\.0\.readOnly/],
    "a tool twice": [withTools(search, search), /servers\.desk: has a tool twice/],
    "a deep schema": [withTools({ ...search, inputSchema: deep }), /nests more than 64 deep/],
    "too much": [TEXT.padEnd(6 * 2 ** 20), /over the limit of 5 MB/],
  };
  for (const [what, [content, cause]] of Object.entries(faults)) {
    it(`is refused for ${what}, with the cause and the fix`, () => {
      assert.throws(() => read(content), new RegExp(`${cause.source}.*delete it and run.*mcp pin`, "s"));
    });
  }
});
