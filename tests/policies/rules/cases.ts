import assert from "node:assert/strict";
import type { AgentDescription } from "../../../policies/description";
import { applyRules } from "../../../policies/apply-rules";
import { RULES } from "../../../policies/rules";

interface Cases {
  valid: Record<string, AgentDescription>;
  /** Each has exactly one finding: its path ends in `at`, and its message matches `says`. */
  invalid: Record<string, [agent: AgentDescription, at: string, says: RegExp]>;
  options?: Record<string, string[]>;
}

export function describeRule(name: string, { valid, invalid, options }: Cases): void {
  const rules = RULES.filter((rule) => rule.name === name);
  const findingsIn = (agent: AgentDescription) =>
    applyRules(agent, { [name]: { severity: "error", options } }, rules);

  describe(options ? `${name}, with ${JSON.stringify(options)}` : name, () => {
    for (const [title, agent] of Object.entries(valid)) {
      it(`accepts ${title}`, () => assert.deepEqual(findingsIn(agent), []));
    }
    for (const [title, [agent, at, says]] of Object.entries(invalid)) {
      it(`reports ${title}`, () => {
        const findings = findingsIn(agent);
        assert.equal(findings.length, 1, JSON.stringify(findings));
        assert.equal(findings[0]!.path.slice(-at.split(".").length).join("."), at);
        assert.match(findings[0]!.message, says);
      });
    }
  });
}
