import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { packageSource } from "../../../cli/init/package-source";
import { projectName, projectSkeleton } from "../../../cli/init/skeleton";
import { writeProject } from "../../../cli/init/write-project";
import { REPOSITORY, Scratch } from "../../tools/checkout";

describe("a new project", () => {
  const scratch = new Scratch();
  after(() => scratch.remove());
  const jsonIn = (file: string, node?: string) =>
    JSON.parse(String(projectSkeleton("/new/shop", node)[file]));

  it("takes its folder's name, in a form that npm, Pulumi and AWS accept", () => {
    const folders = ["My Café_Bot", "2fa", "日本", "aws", "bedrock-stages", `${"a".repeat(31)} b`];
    const names = ["my-cafe-bot", "agent-2fa", "agent", "agent-aws", "agent-bedrock-stages", "a".repeat(31)];
    assert.deepEqual(folders.map(projectName), names);
  });

  it("holds Pulumi back only on a Node that later releases have dropped", () => {
    assert.equal(jsonIn("package.json", "20.19.0").dependencies["@pulumi/pulumi"], "3.248.0");
    assert.equal(jsonIn("package.json", "22.0.0").dependencies["@pulumi/pulumi"], "^3.248.0");
  });

  it("turns on the rules that are off by default", () => {
    const config = jsonIn("policy-config.json");
    for (const rule of ["write-tool-needs-approval", "tool-permissions-too-broad", "model-chooses-caller"])
      assert.equal(config[rule], "mandatory");
  });

  it("depends on a checkout as a copy, not a link", () => {
    const { specifier, files } = packageSource(REPOSITORY, "/new/shop");
    assert.equal(specifier, `file:${REPOSITORY}`);
    assert.match(String(files[".npmrc"]), /^install-links=true$/m);
  });

  describe("from an installed package", () => {
    function sourceFor(resolved: string, project = "shop") {
      const folder = scratch.folder();
      const manifest = { name: "bedrock-stages", version: "1.2.3", scripts: { prepare: "exit 1" } };
      writeProject(folder, {
        "ours.tgz": "",
        "tools/node_modules/.package-lock.json": JSON.stringify({
          packages: { "node_modules/bedrock-stages": { resolved } },
        }),
        "tools/node_modules/bedrock-stages/package.json": JSON.stringify(manifest),
        "tools/node_modules/bedrock-stages/dist/main.js": "",
      });
      const root = join(folder, "tools/node_modules/bedrock-stages");
      return { folder, ...packageSource(root, join(folder, project)) };
    }

    it("depends on the same tarball, by a relative path if it lies in the project", () => {
      const { folder, ...source } = sourceFor("file:../ours.tgz");
      assert.deepEqual(source, { specifier: `file:${folder}/ours.tgz`, files: {} });
      assert.equal(sourceFor("file:../ours.tgz", ".").specifier, "file:ours.tgz");
    });

    it("depends on the same commit of a git URL", () => {
      const url = "git+https://git.example.com/stages.git#0123abc";
      assert.equal(sourceFor(url).specifier, url);
    });

    it("gets a packed copy when the tarball is gone", () => {
      const { specifier, files } = sourceFor("file:../gone.tgz");
      assert.equal(specifier, "file:vendor/bedrock-stages-1.2.3.tgz");
      const listing = execFileSync("tar", ["-tz"], { input: files["vendor/bedrock-stages-1.2.3.tgz"] });
      assert.match(String(listing), /^package\/dist\/main\.js$/m);
    });
  });
});
