import assert from "node:assert/strict";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../../../../local/child-script";
import { imported, typeErrorsIn } from "./support";
import { bedrockStages } from "../../../support/command";

const fixture = (name: string) => join(__dirname, "fixtures", name);

describe("the import command", () => {
  it("prints its report, and will not write over the project a second time", async () => {
    const args = ["import", fixture("template.yaml"), "--out", mkdtempSync(join(scratchFolder(), "import-"))];
    const [first, second] = [await bedrockStages(args), await bedrockStages(args)];
    assert.deepEqual([first.status, second.status], [0, 2]);
    assert.match(first.stdout, /^To supply\n[^]*\nFaults in the input\n[^]*npm run check/);
    assert.match(second.stderr, /already has index\.ts, .* so nothing was written/);
  });

  it("writes projects that compile", async () => {
    const projects = await Promise.all(
      ["module", "template.yaml", "live"].map((name) => imported(fixture(name))),
    );
    assert.equal(typeErrorsIn(projects), "");
  });
});
