import {
  type ConverseRequest,
  type Message,
  textMessage,
  textOf,
  type ToolSpec,
} from "../../bedrock/converse";
import type { PromptConfiguration } from "../../bedrock/prompt-configuration";
import { acceptedBy, modelTraits, topKField } from "../../bedrock/models";

export interface Prompt {
  system?: string;
  /** They alternate and hold no blank text. A last one from the assistant is a prefill. */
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
  const { temperature, topP, topK, maximumLength, stopSequences } = acceptedBy(
    modelId,
    stage.inferenceConfiguration,
  );
  const traits = modelTraits(modelId);
  const schema = traits.structuredOutput === false ? undefined : stage.outputSchema;
  const messages = withPrefill(prompt.messages, traits.acceptsPrefill && schema === undefined);
  return {
    modelId,
    system: prompt.system === undefined ? undefined : [{ text: prompt.system }],
    messages: traits.family === "other" ? messages.map(withoutStatus) : messages,
    inferenceConfig: {
      maxTokens: maximumLength ?? DEFAULT_MAX_TOKENS,
      temperature,
      topP,
      stopSequences: stopSequences?.length ? stopSequences : undefined,
    },
    toolConfig: tools.length > 0 ? { tools: tools.map((toolSpec) => ({ toolSpec })) } : undefined,
    additionalModelRequestFields: topKField(modelId, topK),
    outputConfig:
      schema === undefined
        ? undefined
        : { textFormat: { type: "json_schema", structure: { jsonSchema: { name: "reply", schema } } } },
    requestMetadata: { stage: stage.promptType },
  };
}

/** Only Nova and Claude take a tool result's status. */
function withoutStatus({ role, content }: Message): Message {
  return {
    role,
    content: content.map((block) =>
      block.toolResult ? { toolResult: { ...block.toolResult, status: undefined } } : block,
    ),
  };
}

function withPrefill(messages: Message[], allowed: boolean): Message[] {
  const last = messages.at(-1);
  if (last?.role !== "assistant") return messages;
  // Claude refuses a prefill that ends in white space.
  const prefill = allowed ? [textMessage("assistant", textOf(last.content).trimEnd())] : [];
  return [...messages.slice(0, -1), ...prefill];
}
