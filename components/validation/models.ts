import { modelTraits } from "../../bedrock/models";
import { STAGE_KEYS } from "../../bedrock/stages";
import { modelsOf } from "../model-access";
import type { StagedAgentArgs } from "../staged-agent-args";

/** Arguments that the chosen models cannot honour. */
export function modelConflicts({ model, fallbackModels = [], stages = {} }: StagedAgentArgs<unknown>) {
  const repeated = fallbackModels.filter((each, index) => [model, ...fallbackModels].indexOf(each) <= index);
  return [
    ...repeated.map(
      (each) => `\`fallbackModels\` names ${each}, which will already have been tried. Take it off the list.`,
    ),
    ...STAGE_KEYS.map((key) => {
      const { thinking, model: own = model } = stages[key] ?? {};
      return (
        thinking &&
        modelTraits(own).thinking.length === 0 &&
        `\`stages.${key}.thinking\` needs a model that is known to think, and ${own} is not. ` +
          "Remove it, or choose Claude 3.7 or later, Nova 2, gpt-oss or Qwen3."
      );
    }),
  ];
}

/** A price under a mistyped id would be ignored. */
export function priceConflicts(args: StagedAgentArgs<unknown>): string[] {
  const models = modelsOf(args);
  return Object.keys(args.prices ?? {})
    .filter((model) => !models.includes(model))
    .map(
      (model) =>
        `\`prices\` names ${model}, which the agent never calls. Its models are ${models.join(", ")}.`,
    );
}

/** What may not work, and is not known to fail. */
export function modelWarnings({ model, stages }: StagedAgentArgs<unknown>): string[] {
  const { constrained, model: formatter = model } = stages?.postProcessing ?? {};
  if (constrained !== true || modelTraits(formatter).structuredOutput !== undefined) return [];
  return [
    `\`stages.postProcessing.constrained\` needs structured outputs, and ${formatter} is not known to have them. ` +
      "If it lacks them, every call fails. Check its model card.",
  ];
}
