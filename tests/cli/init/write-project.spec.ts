import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeProject } from "../../../cli/init/write-project";
import { Scratch } from "../../tools/checkout";

describe("writeProject", () => {
  const scratch = new Scratch();
  const files = { "index.ts": "ours", "evals/cases.yaml": "ours", "README.md": "ours" };
  let folder: string;
  beforeEach(() => (folder = scratch.folder()));
  after(() => scratch.remove());

  it("writes nothing when a file is in the way, and names it", () => {
    writeFileSync(join(folder, "index.ts"), "theirs");
    assert.throws(() => writeProject(folder, files), /already has index\.ts, so nothing was written/);
    assert.deepEqual(readdirSync(folder), ["index.ts"]);
    assert.equal(readFileSync(join(folder, "index.ts"), "utf8"), "theirs");
  });

  it("keeps a README that is there, and writes the rest", () => {
    writeFileSync(join(folder, "README.md"), "theirs");
    const written = ["index.ts", "evals/cases.yaml"];
    assert.deepEqual(writeProject(folder, files), { written, kept: ["README.md"] });
    assert.equal(readFileSync(join(folder, "README.md"), "utf8"), "theirs");
  });

  it("does not write through a link that leads nowhere", () => {
    symlinkSync(join(folder, "absent"), join(folder, "index.ts"));
    assert.throws(() => writeProject(folder, files), /already has index\.ts/);
    assert.ok(!existsSync(join(folder, "absent")));
  });

  it("takes back what it wrote when a later file cannot be written", () => {
    writeFileSync(join(folder, "evals"), "a file, where a folder is needed");
    assert.throws(() => writeProject(folder, files), /Cannot write the project in/);
    assert.deepEqual(readdirSync(folder), ["evals"]);
  });

  it("refuses a path that leaves the folder", () => {
    assert.throws(() => writeProject(join(folder, "new"), { "../x": "" }), /would be outside/);
    assert.deepEqual(readdirSync(folder), []);
  });
});
