import * as z from "zod";
import { type ContentBlock, type Model, reasoningOf, textOf } from "../../bedrock/converse";
import { CannotRunError, firstIssue } from "../errors";

export const responseSchema = z.object({
  output: z.object({ message: z.object({ content: z.array(z.object({})) }) }),
  stopReason: z.string(),
  usage: z.object({ inputTokens: z.number(), outputTokens: z.number() }),
});

/** The model may be the user's own function, and a local run checks no types. */
export function checkedModel(model: Model): Model {
  return async (request, signal, onText) => {
    let streamed = "";
    let isWriting = true;
    const forward = (text: string) => {
      if (!isWriting || !text) return;
      streamed += text;
      onText?.(text);
    };
    const response = await Promise.resolve(model(request, signal, onText && forward)).finally(
      () => (isWriting = false),
    );
    const { error } = responseSchema.safeParse(response);
    if (error) {
      throw new CannotRunError(
        `The model gave no Converse response (${firstIssue(error)}). ` +
          "To answer with plain text, use standIn({ orchestration: () => … }) from bedrock-stages/testing.",
      );
    }
    const content = response.output.message.content.map(asOnTheWire);
    if (!textOf(content).startsWith(streamed)) {
      throw new CannotRunError(
        "The model gave onText other text than its response holds. Give it the same text, or do not call it.",
      );
    }
    return { ...response, output: { message: { role: "assistant", content } } };
  };
}

function asOnTheWire(block: ContentBlock): ContentBlock {
  if (!block.reasoningContent) return block;
  const { redacted } = reasoningOf(block.reasoningContent);
  return { reasoningContent: redacted ? { redactedContent: redacted } : block.reasoningContent };
}
