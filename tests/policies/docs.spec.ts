import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadPolicyConfig } from "../../policies/config";
import { describeAgent } from "../../policies/describe";
import { applyRules } from "../../policies/apply-rules";
import { RULES } from "../../policies/rules";

const ROOT = join(__dirname, "../..");
const [overview, ...sections] = readFileSync(join(ROOT, "docs/rules.md"), "utf8").split(/^### /m);
const names = RULES.map(({ name }) => name);
const levelOf = ({ severity }) => ({ error: "mandatory", warning: "advisory", off: "disabled" })[severity];

function jsonBlocks(text: string): any[] {
  return [...text.matchAll(/^```json\s([^]*?)^```/gm)].map(([, json]) => JSON.parse(json));
}

/** The wrong and the right request that a diff shows. Each of its lines is one property. */
function requestsIn(diff: string): any[] {
  const lines = diff.trimEnd().split(/\r?\n/);
  return ["+", "-"].map((leftOut) => {
    const properties = lines.filter((line) => !line.startsWith(leftOut)).map((line) => line.slice(1));
    return JSON.parse(`{${properties.join()}}`);
  });
}

function filesIn(folder: string, suffix: string): string[] {
  const files = readdirSync(join(ROOT, folder)).filter(
    (file) => file.endsWith(suffix) && file !== "index.ts",
  );
  return files.map((file) => file.slice(0, -suffix.length)).sort();
}

describe("docs/rules.md", () => {
  it("has a section for each rule, which has a file and a spec of the same name", () => {
    assert.deepEqual(
      sections.map((section) => section.split(/\s/)[0]),
      names,
    );
    assert.deepEqual(filesIn("policies/rules", ".ts"), names.toSorted());
    assert.deepEqual(filesIn("tests/policies/rules", ".spec.ts"), names.toSorted());
  });

  it("lists each rule with its level and description", () => {
    const rows = [...overview.matchAll(/^\| \[(.+?)\]\(#\1\) +\| (\w+) +\| (.+?) +\|/gm)];
    assert.deepEqual(
      rows.map(([, name, level, description]) => [name, level, description.replaceAll("`", "")]),
      RULES.map((rule) => [rule.name, levelOf(rule), rule.description]),
    );
  });

  it("shows a config that loads", () => {
    assert.equal(loadPolicyConfig(jsonBlocks(overview)[0])["inference-advice"]?.severity, "off");
  });

  for (const [index, rule] of RULES.entries()) {
    it(`explains ${rule.name}`, () => {
      const section = sections[index];
      const diff = /^```diff\r?\n([^]*?)^```/m.exec(section)?.[1];
      for (const option of Object.keys(rule.options ?? {})) assert.ok(section.includes(`\`${option}\``));
      // A rule about other resources or about tools has no example in the shape of a request.
      if (!diff) return assert.match(section, /Wrong:[^]+Right:/);
      const isReported = requestsIn(diff).map((example) => {
        const override = example.promptType ? { promptConfigurations: [example] } : example;
        const request = override.promptConfigurations ? { promptOverrideConfiguration: override } : example;
        return applyRules(describeAgent(request, { resource: "example" }), {}, [rule]).length > 0;
      });
      assert.deepEqual(isReported, [true, false]);
    });
  }
});
