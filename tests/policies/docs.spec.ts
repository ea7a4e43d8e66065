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
      assert.match(section, /Wrong:[^]+Right:/);
      for (const option of Object.keys(rule.options ?? {})) assert.ok(section.includes(`\`${option}\``));
      // A rule about other resources or about tools has no example in the shape of a request.
      if (!section.includes("```json")) return;
      const isReported = jsonBlocks(section).map((example) => {
        const override = example.promptType ? { promptConfigurations: [example] } : example;
        const request = override.promptConfigurations ? { promptOverrideConfiguration: override } : example;
        return applyRules(describeAgent(request, { resource: "example" }), {}, [rule]).length > 0;
      });
      assert.deepEqual(isReported, [true, false]);
    });
  }
});
