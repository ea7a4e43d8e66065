import { isRecord } from "./json";
import type { ModelTraits, ThinkingForm } from "./models-table";
import type { ThinkingLevel } from "./prompt-configuration";

type Fields = Record<string, unknown>;

/** The tokens that each level may spend. 1,024 is the least that Claude takes. */
export const THINKING_TOKENS: Record<ThinkingLevel, number> = { low: 1024, medium: 4096, high: 16_384 };

const FIELDS: Record<ThinkingForm, (level: ThinkingLevel) => Fields> = {
  budget: (level) => ({ thinking: { type: "enabled", budget_tokens: THINKING_TOKENS[level] } }),
  adaptive: (effort) => ({ thinking: { type: "adaptive" }, output_config: { effort } }),
  effort: (level) => ({ reasoning_effort: level }),
  level: (level) => ({ reasoning_config: level === "low" ? "low" : "high" }),
  nova: (level) => ({ reasoningConfig: { type: "enabled", maxReasoningEffort: level } }),
};

/** The `additionalModelRequestFields` that ask this model to think. None if it cannot. */
export function thinkingFields({ thinking: [form] }: ModelTraits, level: ThinkingLevel): Fields {
  return form ? FIELDS[form](level) : {};
}

/** Those of a template's own settings that ask for thinking in a form that this model may take. */
export function thinkingFieldsIn(settings: Fields, { thinking, sampling }: ModelTraits): Fields {
  const forms = sampling === "unknown" ? (Object.keys(FIELDS) as ThinkingForm[]) : thinking;
  const taken = forms.flatMap((form) => Object.entries(FIELDS[form]("low")));
  const typeOf = (value: unknown) => (isRecord(value) && value.type !== "disabled" ? value.type : undefined);
  return Object.fromEntries(
    Object.entries(settings).filter(([name, value]) =>
      taken.some(([key, like]) => key === name && [undefined, typeOf(like)].includes(typeOf(value))),
    ),
  );
}

/** Claude's budget, if these fields set one. */
export function thinkingBudget({ thinking }: Fields): number | undefined {
  return isRecord(thinking) && typeof thinking.budget_tokens === "number"
    ? thinking.budget_tokens
    : undefined;
}

/** Claude, once asked to think, refuses sampling settings and a prefill. */
export function asksClaudeToThink({ thinking }: Fields): boolean {
  return isRecord(thinking) && thinking.type !== "disabled";
}

/** Nova then refuses sampling settings, and a limit on tokens too (UKGovernmentBEIS/inspect_ai#3767). */
export function asksNovaToThinkHard({ reasoningConfig }: Fields): boolean {
  return isRecord(reasoningConfig) && reasoningConfig.maxReasoningEffort === "high";
}

export function refusesSampling(fields: Fields): boolean {
  return asksClaudeToThink(fields) || asksNovaToThinkHard(fields);
}
