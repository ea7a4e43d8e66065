import { isStage, type Stage } from "../../bedrock/stages";
import type { InvocationInput, Observation, StageTrace, TracePart } from "../../bedrock/trace";

export interface ModelStep {
  kind: "model";
  stage: Stage;
  model?: string;
  prompt: string;
  rawOutput?: string;
  /** What the stage's parser made of the output, as far as the trace shows it. */
  parsed: Record<string, unknown>;
  inputTokens: number;
  outputTokens: number;
  ms: number;
}

export interface ToolStep {
  kind: "tool" | "knowledgeBase";
  /** The function, the API path or the knowledge base's id. */
  name: string;
  arguments: Record<string, string>;
  /** Unset when the turn ended first, or the tool sent the call back to the model. */
  result?: string;
  ms: number;
}

export type Step = ModelStep | ToolStep;

export interface Timeline {
  steps: Step[];
  /** ORCHESTRATION steps that the model was told to do again. */
  reprompts: number;
  /** How ORCHESTRATION ended, if it did. */
  answer?: { text: string; asksUser: boolean };
  agentVersion?: string;
}

/** Folds a turn's trace events into its model and tool calls. Reports, evals and metrics all read this. */
export function timelineOf(traces: readonly TracePart[]): Timeline {
  const builder = new TimelineBuilder();
  for (const part of traces) builder.add(part);
  return builder.timeline;
}

export class TimelineBuilder {
  readonly timeline: Timeline = { steps: [], reprompts: 0 };
  private readonly modelSteps = new Map<string | undefined, ModelStep>();
  /** Calls of one step share a trace id, and are observed in the order they were made. */
  private readonly awaitingResult: ToolStep[] = [];
  private readonly reprompted = new Set<string>();
  /** An ORCHESTRATION step that has so far led to no call and no observation. */
  private fruitless?: { traceId?: string };

  add({ trace, agentVersion }: TracePart): void {
    this.timeline.agentVersion ??= agentVersion;
    if (trace.preProcessingTrace) this.addStage("PRE_PROCESSING", trace.preProcessingTrace);
    if (trace.orchestrationTrace) this.addStage("ORCHESTRATION", trace.orchestrationTrace);
    if (trace.postProcessingTrace) this.addStage("POST_PROCESSING", trace.postProcessingTrace);
  }

  private addStage(stage: Stage, event: StageTrace): void {
    const { modelInvocationInput: input, modelInvocationOutput: output, rationale } = event;
    if (input) {
      const step: ModelStep = {
        kind: "model",
        stage: isStage(input.type) ? input.type : stage,
        model: input.foundationModel,
        prompt: input.text ?? "",
        parsed: {},
        inputTokens: 0,
        outputTokens: 0,
        ms: 0,
      };
      if (step.stage === "ORCHESTRATION") {
        // Bedrock's own parser reprompts without a trace: one step simply follows another.
        if (this.fruitless) this.noteReprompt(this.fruitless.traceId);
        this.fruitless = { traceId: input.traceId };
      }
      this.modelSteps.set(input.traceId, step);
      this.timeline.steps.push(step);
    }
    const answered = output && this.modelSteps.get(output.traceId);
    if (answered) {
      answered.rawOutput = output.rawResponse?.content;
      answered.inputTokens = output.metadata?.usage?.inputTokens ?? 0;
      answered.outputTokens = output.metadata?.usage?.outputTokens ?? 0;
      answered.ms = output.metadata?.totalTimeMs ?? 0;
      this.noteParsed(output.traceId, output.parsedResponse);
    }
    if (rationale) this.noteParsed(rationale.traceId, { rationale: rationale.text });
    if (event.invocationInput ?? event.observation) this.fruitless = undefined;
    if (event.invocationInput) this.addCall(event.invocationInput);
    if (event.observation) this.observe(event.observation);
  }

  private noteParsed(traceId: string | undefined, parsed: object | undefined): void {
    Object.assign(this.modelSteps.get(traceId)?.parsed ?? {}, parsed);
  }

  private noteReprompt(traceId: string | undefined): void {
    this.reprompted.add(traceId ?? String(this.timeline.steps.length));
    this.timeline.reprompts = this.reprompted.size;
  }

  private addCall(input: InvocationInput): void {
    const step = toolStep(input);
    if (!step) return;
    this.timeline.steps.push(step);
    this.awaitingResult.push(step);
    const parsed = this.modelSteps.get(input.traceId)?.parsed;
    if (parsed) ((parsed.calls ??= []) as unknown[]).push({ name: step.name, arguments: step.arguments });
  }

  private observe(observation: Observation): void {
    const { type, traceId, finalResponse, repromptResponse } = observation;
    if (type === "FINISH" || type === "ASK_USER") {
      const text = finalResponse?.text ?? "";
      this.timeline.answer = { text, asksUser: type === "ASK_USER" };
      this.noteParsed(traceId, type === "FINISH" ? { answer: text } : { question: text });
    } else if (type === "REPROMPT") {
      this.noteReprompt(traceId);
      this.noteParsed(traceId, { reprompt: repromptResponse?.text });
      if (repromptResponse?.source !== "PARSER") this.awaitingResult.shift();
    } else if (type === "ACTION_GROUP" || type === "KNOWLEDGE_BASE") {
      const step = this.awaitingResult.shift();
      if (!step) return;
      const { actionGroupInvocationOutput: tool, knowledgeBaseLookupOutput: lookup } = observation;
      step.result = tool?.text ?? JSON.stringify(lookup?.retrievedReferences ?? []);
      step.ms = (tool ?? lookup)?.metadata?.totalTimeMs ?? 0;
    }
  }
}

function toolStep(input: InvocationInput): ToolStep | undefined {
  const { actionGroupInvocationInput: call, knowledgeBaseLookupInput: lookup } = input;
  if (lookup) {
    const name = lookup.knowledgeBaseId ?? "";
    return { kind: "knowledgeBase", name, arguments: { query: lookup.text ?? "" }, ms: 0 };
  }
  if (!call) return undefined;
  const parameters = [...(call.parameters ?? []), ...Object.values(call.requestBody?.content ?? {}).flat()];
  return {
    kind: "tool",
    name: call.function ?? call.apiPath ?? "",
    arguments: Object.fromEntries(parameters.map(({ name, value }) => [name, value])),
    ms: 0,
  };
}
