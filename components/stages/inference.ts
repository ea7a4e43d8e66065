import type { InferenceConfiguration } from "../../bedrock/prompt-configuration";
import { acceptedBy, modelTraits } from "../../bedrock/models";
import type { StageKey } from "../../bedrock/stages";
import type { InferenceArgs } from "./args";

const DEFAULTS: Record<StageKey, InferenceConfiguration> = {
  preProcessing: { temperature: 0, maximumLength: 1024 },
  orchestration: { temperature: 0.4, topP: 0.9, topK: 128, maximumLength: 1536 },
  knowledgeBase: { temperature: 0, maximumLength: 1536 },
  postProcessing: { temperature: 0, topP: 1, topK: 128, maximumLength: 1536 },
  memory: { temperature: 0, maximumLength: 1536 },
};

/** Our defaults give way to what the model takes. What the author wrote goes out as written, for the rules to judge. */
export function inferenceOf(
  stage: StageKey,
  model: string,
  given: InferenceArgs = {},
): InferenceConfiguration {
  const defaults = acceptedBy(model, DEFAULTS[stage]);
  const topPInstead = given.topP !== undefined && modelTraits(model).sampling === "temperature-or-top-p";
  return {
    temperature: given.temperature ?? (topPInstead ? undefined : defaults.temperature),
    topP: given.topP ?? defaults.topP,
    topK: given.topK ?? defaults.topK,
    maximumLength: given.maxTokens ?? defaults.maximumLength,
    stopSequences: given.stopSequences ?? [],
  };
}
