import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadPolicyConfig } from "../../policies/config";
import { applyRules } from "../../policies/apply-rules";
import { agent, post, settings, toolFunction } from "./agents";

const STOPS = "post-processing-no-stop-sequences";
const faulty = agent([post(settings({ temperature: 0.5, stopSequences: ["\n\nHuman:"] }))]);
const verdict = (config?: string | object) =>
  applyRules(faulty, loadPolicyConfig(config)).map(({ rule, severity }) => `${severity} ${rule}`);

describe("policy config", () => {
  let folder: string;
  before(() => (folder = mkdtempSync(join(tmpdir(), "policy-config-"))));
  after(() => rmSync(folder, { recursive: true }));

  function saved(content: string): string {
    writeFileSync(join(folder, "config.json"), content);
    return join(folder, "config.json");
  }

  it("leaves each rule at its own level by default", () => {
    assert.deepEqual(verdict(), [`error ${STOPS}`, "warning inference-advice"]);
    assert.deepEqual(verdict(saved("")), verdict());
  });

  it("lets a rule's level win over all, wherever that stands", () => {
    assert.deepEqual(verdict({ "inference-advice": "mandatory", all: "disabled" }), [
      "error inference-advice",
    ]);
  });

  it("applies all to a rule that has only options", () => {
    const config = { all: { enforcementLevel: "advisory" }, [STOPS]: { allow: [] } };
    assert.deepEqual(verdict(config), [`warning ${STOPS}`, "warning inference-advice"]);
  });

  it("runs a disabled rule only once it has a level", () => {
    const rule = "write-tool-needs-approval";
    const levels = (config: object) =>
      applyRules(toolFunction({ readOnly: false }), loadPolicyConfig(config)).map(({ severity }) => severity);
    assert.deepEqual(
      [{}, { [rule]: { allow: [] } }, { [rule]: "mandatory" }, { all: "advisory" }].map(levels),
      [[], [], ["error"], ["warning"]],
    );
  });

  it("reads options from a file saved with a BOM and CRLF", () => {
    const text = JSON.stringify({ [STOPS]: { allow: ["\n\nHuman:"] } }, null, 2).replaceAll("\n", "\r\n");
    assert.deepEqual(verdict(saved(`\ufeff${text}`)), ["warning inference-advice"]);
  });

  const mistakes: [object, RegExp][] = [
    [[], /must be an object/],
    [{ "stale-alais": "disabled" }, /no rule "stale-alais"\. Did you mean "stale-alias"/],
    [{ rules: {} }, /The names are all, post-processing/],
    [{ all: "error" }, /level of "all" must be "mandatory", "advisory" or "disabled"/],
    [{ "stale-alias": null }, /level of "stale-alias"/],
    [{ [STOPS]: { allowed: [] } }, /no option "allowed"\. It takes enforcementLevel and allow/],
    [{ [STOPS]: { allow: "}" } }, /must be a list of strings/],
  ];
  for (const [config, message] of mistakes) {
    it(`refuses ${JSON.stringify(config)}`, () => {
      assert.throws(() => loadPolicyConfig(config), { name: "PolicyConfigError", message });
    });
  }

  it("names a file that is missing or is not JSON", () => {
    assert.throws(() => loadPolicyConfig(join(folder, "absent.json")), /absent\.json.*no such file/);
    assert.throws(() => loadPolicyConfig(saved("all: advisory")), /config\.json: it is not JSON/);
  });
});
