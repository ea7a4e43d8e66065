import { type ConverseRequest, systemOf, textOf, toolsOf } from "../../bedrock/converse";
import type { StageDefinition } from "../../bedrock/definition";
import { acceptedBy } from "../../bedrock/models";
import { isContextOverflow } from "../../bedrock/service-errors";
import type { StageKey } from "../../bedrock/stages";
import { wasFiltered } from "../../bedrock/stop-reasons";
import type { ToolDefinition } from "../../bedrock/tools";
import { converseRequest } from "../model/request";
import { parseOutput } from "../parser/built-in";
import { decodeOutput } from "../parser/output";
import { unlessAborted } from "../protocol/abort";
import { enforce, Halt, REFUSED, TOO_LONG } from "../protocol/ending";
import type { StageResult } from "../protocol/events";
import { failureOf } from "../protocol/failure";
import type { Loop, Turn } from "./context";
import type { StageResults } from "./ports";
import { type PromptInput, renderPrompt } from "./prompt/render";

interface ModelCall<Key extends StageKey> {
  key: Key;
  stage: StageDefinition;
  /** With `squeezed`, it must leave out what it can. */
  prompt: (squeezed: boolean) => PromptInput;
  tools?: readonly ToolDefinition[];
  /** What the event shows of the parser's result. */
  shown?: (parsed: StageResults[Key]) => StageResult;
}

type Caller = Loop & Pick<Turn, "parents"> & { state: { squeezed?: boolean } };

/** What every stage does: render its template, call the model, run its parser. `id` is the call's event. */
export async function callModel<Key extends StageKey>(turn: Caller, call: ModelCall<Key>) {
  const { id, request, response, ms } = await respond(turn, call);
  const output = JSON.stringify(response);
  const { cacheReadInputTokens = 0, cacheWriteInputTokens = 0, inputTokens, outputTokens } = response.usage;
  const usage = {
    inputTokens,
    outputTokens,
    cacheReadTokens: cacheReadInputTokens,
    cacheWriteTokens: cacheWriteInputTokens,
  };
  let shown: StageResult | undefined;
  try {
    enforce(turn.limits, "modelOutputBytes", Buffer.byteLength(output));
    if (wasFiltered(response.stopReason)) throw new Halt({ type: "refused", reason: REFUSED.filtered });
    const parsed = usesBuiltInParser(call.stage)
      ? (parseOutput(call.key, decodeOutput(output), parserContext(request)) as StageResults[Key])
      : await unlessAborted(turn.ports.parser(call.key, response, turn.signal), turn.signal);
    shown = call.shown?.(parsed);
    return { id, response, parsed };
  } finally {
    // Even after a failure: the tokens were spent, and the output is what explains it.
    turn.emit({ type: "modelResult", output, usage, ms, parsed: shown }, id);
  }
}

export function usesBuiltInParser({ parserMode, parsesInProcess }: StageDefinition): boolean {
  return parserMode === "DEFAULT" || parsesInProcess === true;
}

function parserContext(request: ConverseRequest) {
  const last = request.messages.at(-1);
  return {
    tools: toolsOf(request).map(({ name }) => name),
    prefill: last?.role === "assistant" ? textOf(last.content) : undefined,
  };
}

/** A prompt that passes the model's window is sent once more, with less in it. */
async function respond<Key extends StageKey>(turn: Caller, call: ModelCall<Key>): ReturnType<typeof attempt> {
  try {
    return await attempt(turn, call);
  } catch (error) {
    if (!isContextOverflow(error)) throw error;
    if (turn.state.squeezed) throw new Halt({ type: "stopped", reason: TOO_LONG, cause: error });
    turn.state.squeezed = true;
    return respond(turn, call);
  }
}

async function attempt<Key extends StageKey>(turn: Caller, { stage, prompt, tools = [] }: ModelCall<Key>) {
  const { emit } = turn;
  const signal = AbortSignal.any([turn.signal ?? [], turn.unwanted ?? []].flat());
  signal.throwIfAborted();
  const model = stage.foundationModel ?? turn.definition.foundationModel;
  const specs = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    inputSchema: { json: { ...inputSchema } },
  }));
  const request = converseRequest(
    model,
    stage,
    renderPrompt(stage, prompt(turn.state.squeezed ?? false)),
    specs,
  );
  const parent = (turn.parents[stage.promptType] ??= emit({ type: "stage", stage: stage.promptType }));
  const settings = acceptedBy(model, stage.inferenceConfiguration);
  const id = emit(
    { type: "modelCall", stage: stage.promptType, model, prompt: promptText(request), settings },
    parent,
  );
  const started = Date.now();
  try {
    const response = await unlessAborted(turn.ports.model(request, signal), signal);
    return { id, request, response, ms: Date.now() - started };
  } catch (error) {
    emit({ type: "modelFailed", failure: failureOf(error), ms: Date.now() - started }, id);
    throw error;
  }
}

/** A prompt for people to read: a lone message as it is, and otherwise JSON with text for content. */
function promptText(request: ConverseRequest): string {
  const flat = request.messages.map(({ role, content }) => ({
    role,
    content: content
      .filter(({ cachePoint }) => !cachePoint)
      .map((block) => block.text ?? JSON.stringify(block))
      .join("\n"),
  }));
  if (!request.system && flat.length === 1) return flat[0]?.content ?? "";
  return JSON.stringify({ system: systemOf(request), messages: flat });
}
