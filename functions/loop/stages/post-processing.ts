import { type Message, textMessage, textOf } from "../../../bedrock/converse";
import type { PromptConfiguration } from "../../../bedrock/prompt-configuration";
import { guard } from "../guardrail";
import { callModel } from "../model-call";
import { plain, toolResults } from "../prompt/values";
import type { Run, Traced } from "../run";
import type { AnswerPart } from "../tools/passages";

/** The final text: the answer as the formatter rewrote it, or as it is when that stage is off. */
export async function* postProcess(run: Run, answer: string): Traced<{ text: string; parts?: AnswerPart[] }> {
  const stage = run.enabled("POST_PROCESSING");
  if (!stage) return { text: answer };
  const first = yield* format(run, stage, answer, []);
  const feedback = await run.options.formatFeedback?.(first.parsed.responseText);
  const attempt = textMessage("assistant", textOf(first.response.output.message.content));
  const { parsed } =
    feedback === undefined
      ? first
      : yield* format(run, stage, answer, [attempt, textMessage("user", feedback)]);
  const text = yield* guard(run, "OUTPUT", parsed.responseText, 1);
  return { text, parts: text === parsed.responseText ? parsed.citations?.generatedResponseParts : undefined };
}

function format(run: Run, stage: PromptConfiguration, answer: string, followUp: Message[]) {
  const responses = toolResults(run.toolResults);
  return callModel(run, stage, {
    traceId: `${run.id}-post-${followUp.length > 0 ? 1 : 0}`,
    member: "postProcessingParsedResponse",
    values: {
      question: plain(run.input.inputText),
      latest_response: plain(answer),
      responses,
      bot_response: responses,
    },
    followUp,
    shown: ({ responseText }) => ({ text: responseText }),
  });
}
