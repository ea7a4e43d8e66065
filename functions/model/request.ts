import type { ConverseRequest, Message, ToolSpec } from "../../bedrock/converse";
import { acceptedBy, modelTraits, topKField } from "../../bedrock/models";
import {
  asksClaudeToThink,
  refusesSampling,
  thinkingBudget,
  thinkingFields,
  thinkingFieldsIn,
} from "../../bedrock/models-thinking";
import type { PromptConfiguration } from "../../bedrock/prompt-configuration";
import { templateSettings } from "../../bedrock/template";
import { withCachePoints } from "./cache-points";
import { constraintFields } from "./constraint";
import { messagesFor, toolLoopStart, withPrefill } from "./messages";

export interface Prompt {
  system?: string;
  /** How many characters of `system` are the same for every caller and turn. */
  stableLength?: number;
  /** They alternate. A last one from the assistant is a prefill. */
  messages: Message[];
}

/** Left unset, Converse reserves the model's whole output length against the account's quota. */
const DEFAULT_MAX_TOKENS = 2048;

/** A stage's Converse request, less whatever this model would refuse. */
export function converseRequest(
  modelId: string,
  stage: PromptConfiguration,
  prompt: Prompt,
  tools: readonly ToolSpec[],
): ConverseRequest {
  const traits = modelTraits(modelId);
  const template = templateSettings(stage.basePromptTemplate);
  const messages = messagesFor(modelId, prompt.messages);
  const thinking = thinkingOf(modelId, stage, template.settings, messages);
  const accepted = acceptedBy(modelId, stage.inferenceConfiguration);
  const { maximumLength = DEFAULT_MAX_TOKENS, stopSequences } = accepted;
  const { temperature, topP, topK } = refusesSampling(thinking) ? {} : accepted;
  const budget = thinkingBudget(thinking) ?? -Infinity;
  const fields = { ...topKField(modelId, topK), ...thinking };
  const isClaudeThinking = asksClaudeToThink(thinking);
  const constraint = constraintFields(modelId, stage.outputSchema, { isClaudeThinking });
  const request: ConverseRequest = {
    modelId,
    system: prompt.system === undefined ? undefined : [{ text: prompt.system }],
    messages: withPrefill(messages, traits.acceptsPrefill && !constraint && !isClaudeThinking),
    inferenceConfig: {
      // Thinking is spent from the same limit, which must leave room for an answer.
      maxTokens: maximumLength > budget ? maximumLength : maximumLength + budget,
      temperature,
      topP,
      stopSequences: stopSequences?.length ? stopSequences : undefined,
    },
    toolConfig: tools.length > 0 ? { tools: tools.map((toolSpec) => ({ toolSpec })) } : undefined,
    additionalModelRequestFields: Object.keys(fields).length > 0 ? fields : undefined,
    ...constraint,
    requestMetadata: { stage: stage.promptType },
  };
  return stage.cache || template.marksCache ? withCachePoints(request, prompt.stableLength ?? 0) : request;
}

/** The fields that ask this model to think: from the stage's level, or else from its template. */
function thinkingOf(
  modelId: string,
  { thinking: level, fallbacks = [] }: PromptConfiguration,
  settings: Record<string, unknown>,
  messages: readonly Message[],
): Record<string, unknown> {
  const traits = modelTraits(modelId);
  // A template is written for the stage's own model, so it is not taken on trust for an unknown fallback.
  const isStranger =
    traits.sampling === "unknown" && fallbacks.some(({ foundationModel }) => foundationModel === modelId);
  const fields = level ? thinkingFields(traits, level) : thinkingFieldsIn(isStranger ? {} : settings, traits);
  // With a budget, Claude wants a tool loop to open with its own reasoning. One that another model began has none.
  const opening = messages[toolLoopStart(messages) + 1]?.content ?? [];
  const isTakenOver =
    fallbacks.length > 0 && opening.some(({ toolUse }) => toolUse) && !opening[0]?.reasoningContent;
  return isTakenOver && thinkingBudget(fields) !== undefined ? {} : fields;
}
