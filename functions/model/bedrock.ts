import {
  type BedrockRuntimeClient,
  ConverseCommand,
  type ConverseCommandInput,
  ConverseStreamCommand,
} from "@aws-sdk/client-bedrock-runtime";
import {
  type ContentBlock,
  type ConverseRequest,
  type ConverseResponse,
  type Model,
  reasoningOf,
  textOf,
} from "../../bedrock/converse";
import { modelTraits } from "../../bedrock/models";
import { asksNovaToThinkHard } from "../../bedrock/models-thinking";
import { readConverseStream } from "./converse-stream";

/** Calls ConverseStream where the model is known to stream. Otherwise `onText` gets the whole text at once. */
export function bedrockModel(client: BedrockRuntimeClient): Model {
  const streamed: Model = async (request, abortSignal, onText) => {
    const { stream = [] } = await client.send(new ConverseStreamCommand(inputOf(request)), { abortSignal });
    return readConverseStream(stream, onText);
  };

  const whole: Model = async (request, abortSignal, onText) => {
    const sent = await client.send(new ConverseCommand(inputOf(request)), { abortSignal });
    const { output, stopReason, usage } = sent as ConverseResponse;
    const text = textOf(output.message.content);
    if (text !== "") onText?.(text);
    return { output, stopReason, usage };
  };

  return async (request, signal, onText) => {
    const { streams } = modelTraits(request.modelId);
    const canStream = streams === "always" || (streams === "without-tools" && !request.toolConfig);
    try {
      const response = await (canStream ? streamed : whole)(request, signal, onText);
      const content = response.output.message.content.map((block) => storable(block, request.modelId));
      return { ...response, output: { message: { role: "assistant", content } } };
    } catch (error) {
      // An aborted stream looks like a cut one, which would count as an outage.
      signal?.throwIfAborted();
      return asMalformedToolUse(error);
    }
  };
}

/** Where the SDK differs from our type: it takes redacted reasoning as bytes, and may go without a token limit. */
function inputOf(request: ConverseRequest): ConverseCommandInput {
  const { maxTokens, ...unlimited } = request.inferenceConfig;
  const isUnlimited = asksNovaToThinkHard(request.additionalModelRequestFields ?? {});
  const messages = request.messages.map(({ role, content }) => ({
    role,
    content: content.map((block) => {
      const { redacted } = reasoningOf(block.reasoningContent);
      return redacted ? { reasoningContent: { redactedContent: Buffer.from(redacted, "base64") } } : block;
    }),
  }));
  return { ...request, messages, ...(isUnlimited && { inferenceConfig: unlimited }) } as ConverseCommandInput;
}

function storable(block: ContentBlock, reasonedBy: string): ContentBlock {
  if (!block.reasoningContent) return block;
  const { redacted } = reasoningOf(block.reasoningContent);
  return { reasoningContent: redacted ? { redactedContent: redacted } : block.reasoningContent, reasonedBy };
}

/** Nova reports a garbled tool call as an error, where other models give a stop reason. Other errors are thrown on. */
export function asMalformedToolUse(error: unknown): ConverseResponse {
  const isModels = error instanceof Error && /^Model(Stream)?ErrorException$/.test(error.name);
  if (!isModels || !/tool ?use/i.test(error.message)) throw error;
  return {
    output: { message: { role: "assistant", content: [] } },
    stopReason: "malformed_tool_use",
    usage: { inputTokens: 0, outputTokens: 0 },
  };
}
