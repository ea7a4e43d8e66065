import type { InferenceConfiguration } from "./prompt-configuration";

/** What a model takes. For a model that is not known here, nothing is assumed to be refused. */
export interface ModelTraits {
  family: "nova" | "claude" | "other";
  /** Whether PRE, ORCHESTRATION and POST templates must be JSON. */
  needsJsonTemplate: boolean;
  sampling: "any" | "temperature-or-top-p" | "none";
  acceptsPrefill: boolean;
  /** False where the limits above are inferred from a sibling: stay within them, but refuse nobody. */
  confirmed: boolean;
  /** Whether Converse can constrain its output to a JSON Schema; undefined when not known. */
  structuredOutput?: boolean;
}

const PROFILE_PREFIX = /^(?:us|us-gov|eu|apac|au|jp|ca|global)\./;

/** The last part of an ARN, or the id itself. */
const withoutArn = (model: string) => model.slice(model.lastIndexOf("/") + 1);

export function isInferenceProfile(model: string): boolean {
  return PROFILE_PREFIX.test(withoutArn(model));
}

/** `amazon.nova-lite-v1:0`, from that id, a profile of it, or the ARN of either. */
export function baseModelId(model: string): string {
  return withoutArn(model).replace(PROFILE_PREFIX, "");
}

const PERMISSIVE = { sampling: "any", acceptsPrefill: true, confirmed: true } as const;
const EITHER = "temperature-or-top-p";

/** The first match wins. */
const CLAUDE: [RegExp, Partial<ModelTraits>][] = [
  [/^(v[12]|instant)/, { needsJsonTemplate: false, structuredOutput: false }],
  [/^(3-|(sonnet|opus)-4-2025)/, { structuredOutput: false }],
  [/^opus-4-1-/, { sampling: EITHER }],
  [/^(sonnet|haiku)-4-5/, { sampling: EITHER, structuredOutput: true }],
  [/^sonnet-4-6/, { sampling: EITHER, acceptsPrefill: false, structuredOutput: true }],
  [/^opus-4-5/, { sampling: EITHER, confirmed: false }],
  [/^opus-4-6/, { sampling: EITHER, acceptsPrefill: false, confirmed: false }],
  [/^(opus-4-[78]|fable-5(?!-\d\b))/, { sampling: "none", acceptsPrefill: false }],
  [/^sonnet-5(?!-\d\b)/, { sampling: "none", acceptsPrefill: false, structuredOutput: false }],
  [/^/, { sampling: "none", acceptsPrefill: false, confirmed: false }],
];

export function modelTraits(model: string): ModelTraits {
  const id = baseModelId(model).toLowerCase();
  if (id.startsWith("amazon.nova")) {
    return { ...PERMISSIVE, family: "nova", needsJsonTemplate: true, structuredOutput: false };
  }
  const claude = /^anthropic\.claude-(.*)/.exec(id)?.[1];
  if (claude === undefined) return { ...PERMISSIVE, family: "other", needsJsonTemplate: false };
  const known = CLAUDE.find(([pattern]) => pattern.test(claude))?.[1];
  return { ...PERMISSIVE, family: "claude", needsJsonTemplate: true, ...known };
}

/** `settings` without what the model refuses. Where it takes only one of the two, temperature stays. */
export function acceptedBy(model: string, settings: InferenceConfiguration): InferenceConfiguration {
  const { temperature, topP, topK, ...always } = settings;
  const { sampling } = modelTraits(model);
  if (sampling === "none") return always;
  if (sampling === "any" || temperature === undefined) return settings;
  return { ...always, temperature, topK };
}

/** Converse has no field for top-k, so each family names its own. Other families go without. */
export function topKField(model: string, topK: number | undefined): Record<string, unknown> | undefined {
  if (topK === undefined) return undefined;
  const fields = { nova: { inferenceConfig: { topK } }, claude: { top_k: topK }, other: undefined };
  return fields[modelTraits(model).family];
}
