import type { ConverseRequest, ConverseResponse, ToolSpec } from "../../bedrock/converse";
import type { PromptConfiguration } from "../../bedrock/prompt-configuration";
import { acceptedBy } from "../../bedrock/models";
import type { Stage } from "../../bedrock/stages";
import type { StageTrace } from "../../bedrock/trace";
import { Refusal } from "./errors";
import { parse, type Parsed, type ParsedMember } from "./parse";
import { type PromptInput, renderPrompt } from "./prompt/render";
import { converseRequest } from "../model/request";
import { type Run, timingSince, type Traced } from "./run";
import { wasFiltered } from "../../bedrock/stop-reasons";

interface ModelCall<Member extends ParsedMember> extends PromptInput {
  traceId: string;
  /** The member of the parser's response that this stage reads. */
  member: Member;
  tools?: ToolSpec[];
  /** What the trace shows of the parser's result. */
  shown?: (parsed: Parsed<Member>) => NonNullable<StageTrace["modelInvocationOutput"]>["parsedResponse"];
}

const TRACE_KEYS: Partial<Record<Stage, string>> = {
  PRE_PROCESSING: "preProcessingTrace",
  POST_PROCESSING: "postProcessingTrace",
};

/** What every stage does: render its template, call the model, run its parser. */
export async function* callModel<Member extends ParsedMember>(
  run: Run,
  stage: PromptConfiguration,
  call: ModelCall<Member>,
): Traced<{ response: ConverseResponse; parsed: Parsed<Member> }> {
  const { traceId } = call;
  const event = (trace: StageTrace) =>
    run.event({ [TRACE_KEYS[stage.promptType] ?? "orchestrationTrace"]: trace });
  const foundationModel = stage.foundationModel ?? run.definition.foundationModel;
  const request = converseRequest(foundationModel, stage, renderPrompt(stage, call), call.tools ?? []);
  yield event({
    modelInvocationInput: {
      traceId,
      type: stage.promptType,
      text: promptText(request),
      foundationModel,
      inferenceConfiguration: acceptedBy(foundationModel, stage.inferenceConfiguration),
    },
  });

  run.options.signal?.throwIfAborted();
  const started = Date.now();
  const response = await run.ports.model(request, run.options.signal).catch(asMalformedToolUse);
  const { inputTokens, outputTokens } = response.usage;
  const metadata = { ...timingSince(started), usage: { inputTokens, outputTokens } };
  const output = { traceId, rawResponse: { content: JSON.stringify(response) }, metadata };

  let parsed: Parsed<Member>;
  try {
    if (wasFiltered(response.stopReason)) throw new Refusal();
    parsed = await parse(run, stage, call.member, output.rawResponse.content);
  } catch (error) {
    // The tokens were spent, and the output is what explains the failure.
    yield event({ modelInvocationOutput: output });
    throw error;
  }
  yield event({
    modelInvocationOutput: call.shown ? { ...output, parsedResponse: call.shown(parsed) } : output,
  });
  return { response, parsed };
}

/** Nova reports a garbled tool call as an error, where other models give a stop reason. */
function asMalformedToolUse(error: unknown): ConverseResponse {
  if (!(error instanceof Error && error.name === "ModelErrorException" && /tool ?use/i.test(error.message))) {
    throw error;
  }
  return {
    output: { message: { role: "assistant", content: [] } },
    stopReason: "malformed_tool_use",
    usage: { inputTokens: 0, outputTokens: 0 },
  };
}

/** As Classic's traces show a prompt: a lone message as it is, and otherwise JSON with text for content. */
function promptText({ system, messages }: ConverseRequest): string {
  const flat = messages.map(({ role, content }) => ({
    role,
    content: content.map((block) => block.text ?? JSON.stringify(block)).join("\n"),
  }));
  if (!system && flat.length === 1) return flat[0]?.content ?? "";
  return JSON.stringify({ system: system?.[0]?.text ?? "", messages: flat });
}
