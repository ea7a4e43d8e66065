import { readFileSync, statSync } from "node:fs";
import { isRecord } from "../bedrock/json";
import type { Severity } from "./finding";
import { nearMiss } from "./near-miss";
import type { Rule, RuleOptions } from "./rule";
import { RULES } from "./rules";

/** What a CrossGuard config says about each rule, by the rule's name. */
export type PolicyConfig = Partial<Record<string, RuleConfig>>;

export interface RuleConfig {
  severity?: Severity | "off";
  options?: RuleOptions;
}

/** A mistake in a policy config. Its message names the cause and the fix. */
export class PolicyConfigError extends Error {
  override readonly name = "PolicyConfigError";
}

const MAX_BYTES = 1_000_000;

/** No rule remediates, and CrossGuard then treats `remediate` as `mandatory`. */
const LEVELS = new Map<unknown, RuleConfig["severity"]>([
  ["mandatory", "error"],
  ["remediate", "error"],
  ["advisory", "warning"],
  ["disabled", "off"],
]);

/** Reads what `pulumi --policy-pack-config` takes, from its path or already parsed. */
export function loadPolicyConfig(source: string | object = {}): PolicyConfig {
  try {
    return parseConfig(typeof source === "string" ? readJson(source) : source);
  } catch (error) {
    const name = typeof source === "string" ? `the policy config ${source}` : "the policy config";
    const reason = error instanceof Error ? error.message : String(error);
    throw new PolicyConfigError(`Cannot use ${name}: ${reason}`, { cause: error });
  }
}

function readJson(path: string): unknown {
  if (statSync(path).size > MAX_BYTES) throw new Error("it is over the limit of 1 MB.");
  const json = new TextDecoder().decode(readFileSync(path));
  try {
    return json.trim() === "" ? {} : JSON.parse(json);
  } catch (cause) {
    throw new Error("it is not JSON in UTF-8. Look for a comment or a trailing comma.", { cause });
  }
}

function parseConfig(config: unknown): PolicyConfig {
  if (!isRecord(config)) throw new Error('it must be an object, such as { "all": "advisory" }.');
  const names = ["all", ...RULES.map((rule) => rule.name)];
  const stranger = Object.keys(config).find((name) => !names.includes(name));
  if (stranger !== undefined) {
    const meant = nearMiss(stranger.toLowerCase(), names);
    const hint = meant ? `Did you mean "${meant}"?` : `The names are ${names.join(", ")}.`;
    throw new Error(`there is no rule ${JSON.stringify(stranger)}. ${hint}`);
  }
  const all = parseEntry({ name: "all" }, config.all);
  return Object.fromEntries(
    RULES.map((rule) => {
      const { severity = all.severity, options } = parseEntry(rule, config[rule.name]);
      return [rule.name, { severity, options }];
    }),
  );
}

/** An entry is a level, or an object with `enforcementLevel` and the rule's options. */
function parseEntry(rule: Pick<Rule, "name" | "options">, entry: unknown): RuleConfig {
  const { enforcementLevel, ...given } = isRecord(entry) ? entry : { enforcementLevel: entry };
  const severity = LEVELS.get(enforcementLevel);
  if (enforcementLevel !== undefined && !severity) {
    throw new Error(`the level of "${rule.name}" must be "mandatory", "advisory" or "disabled".`);
  }
  const allowed = Object.keys(rule.options ?? {});
  const options: RuleOptions = {};
  for (const [option, value] of Object.entries(given)) {
    if (!allowed.includes(option)) {
      const takes = ["enforcementLevel", ...allowed].join(" and ");
      throw new Error(`"${rule.name}" has no option ${JSON.stringify(option)}. It takes ${takes}.`);
    }
    if (!Array.isArray(value) || !value.every((item) => typeof item === "string")) {
      throw new Error(`"${option}" of "${rule.name}" must be a list of strings.`);
    }
    options[option] = value;
  }
  return { severity, options };
}
