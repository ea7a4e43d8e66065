import { isStage, type Stage } from "../../bedrock/stages";
import type { InvocationInput, Observation, StageTrace, Trace, TracePart } from "../../bedrock/trace";
import { verdictOf } from "../../bedrock/guardrail-verdict";
import type { Emit, Happening } from "../protocol/events";

/** Translates InvokeAgent's traces into our events, and works out what the traces leave unsaid. */
export class TraceReader {
  private version?: string;
  private readonly stages = new Map<Stage, string>();
  /** Our model calls' ids, by their trace ids. */
  private readonly modelCalls = new Map<string | undefined, string>();
  /** Calls of one step share a trace id, and are observed in the order they were made. */
  private readonly awaitingResult: string[] = [];
  /** An ORCHESTRATION call that has so far led to no tool call and no observation. */
  private fruitless?: string;

  constructor(private readonly emit: Emit) {}

  read({ trace, agentVersion: version }: TracePart): void {
    if (version !== undefined && this.version === undefined) this.emit({ type: "agent", version });
    this.version ??= version;
    if (trace.guardrailTrace) this.readVerdict(trace.guardrailTrace);
    if (trace.preProcessingTrace) this.readStage("PRE_PROCESSING", trace.preProcessingTrace);
    if (trace.orchestrationTrace) this.readStage("ORCHESTRATION", trace.orchestrationTrace);
    if (trace.postProcessingTrace) this.readStage("POST_PROCESSING", trace.postProcessingTrace);
  }

  private readVerdict(trace: NonNullable<Trace["guardrailTrace"]>): void {
    const assessments = [...(trace.inputAssessments ?? []), ...(trace.outputAssessments ?? [])];
    const verdict = verdictOf(trace.action === "INTERVENED", assessments);
    this.emit({ type: "guardrail", on: this.stages.size > 0 ? "answer" : "message", verdict, assessments });
  }

  private readStage(stage: Stage, trace: StageTrace): void {
    const { modelInvocationInput: input, modelInvocationOutput: output, rationale } = trace;
    const { invocationInput, observation } = trace;
    const parent = this.modelCalls.get((output ?? rationale ?? invocationInput ?? observation)?.traceId);
    if (input) this.readModelCall(isStage(input.type) ? input.type : stage, input);
    if (output) this.emit(resultOf(output), parent);
    if (rationale?.text) this.emit({ type: "rationale", text: rationale.text }, parent);
    if (invocationInput ?? observation) this.fruitless = undefined;
    const call = invocationInput && callOf(invocationInput);
    if (call) this.awaitingResult.push(this.emit(call, parent));
    if (observation) this.readObservation(observation, parent);
  }

  private readModelCall(stage: Stage, input: NonNullable<StageTrace["modelInvocationInput"]>): void {
    const isStep = stage === "ORCHESTRATION";
    // Bedrock's own parser reprompts without a trace: one step simply follows another.
    if (isStep && this.fruitless) this.emit({ type: "reprompt" }, this.fruitless);
    if (!this.stages.has(stage)) this.stages.set(stage, this.emit({ type: "stage", stage }));
    const { foundationModel: model, text: prompt = "", inferenceConfiguration: settings } = input;
    const id = this.emit({ type: "modelCall", stage, model, prompt, settings }, this.stages.get(stage));
    this.modelCalls.set(input.traceId, id);
    if (isStep) this.fruitless = id;
  }

  private readObservation(observation: Observation, modelCall: string | undefined): void {
    const { type, finalResponse, repromptResponse: reprompt } = observation;
    const { actionGroupInvocationOutput: action, knowledgeBaseLookupOutput: lookup } = observation;
    if (type === "FINISH" || type === "ASK_USER") {
      this.emit(
        { type: "answer", text: finalResponse?.text ?? "", asksUser: type === "ASK_USER" },
        modelCall,
      );
    } else if (type === "REPROMPT" && (reprompt?.source === "PARSER" || !this.awaitingResult[0])) {
      this.emit({ type: "reprompt", message: reprompt?.text }, modelCall);
    } else if (type !== "AGENT_COLLABORATOR" && this.awaitingResult[0]) {
      const passages = type === "KNOWLEDGE_BASE" ? (lookup?.retrievedReferences ?? []) : undefined;
      const output = (action ?? reprompt)?.text ?? "";
      const ms = (action ?? lookup)?.metadata?.totalTimeMs ?? 0;
      const status = type === "REPROMPT" ? "rejected" : "success";
      this.emit({ type: "toolResult", status, output, ms, passages }, this.awaitingResult.shift());
    }
  }
}

function resultOf(output: NonNullable<StageTrace["modelInvocationOutput"]>): Happening {
  const { inputTokens = 0, outputTokens = 0 } = output.metadata?.usage ?? {};
  return {
    type: "modelResult",
    output: output.rawResponse?.content,
    usage: { inputTokens, outputTokens, cacheReadTokens: 0, cacheWriteTokens: 0 },
    ms: output.metadata?.totalTimeMs ?? 0,
    parsed: output.parsedResponse,
  };
}

function callOf(trace: InvocationInput): Happening | undefined {
  const { actionGroupInvocationInput: call, knowledgeBaseLookupInput: lookup } = trace;
  if (lookup) {
    const { knowledgeBaseId: name = "", text: query = "" } = lookup;
    return { type: "toolCall", kind: "knowledgeBase", name, input: { query } };
  }
  // A call that is handed back is reported by whoever runs it.
  if (!call || call.executionType === "RETURN_CONTROL") return undefined;
  const parameters = [...(call.parameters ?? []), ...Object.values(call.requestBody?.content ?? {}).flat()];
  const input = Object.fromEntries(parameters.map(({ name, value }) => [name, value]));
  return { type: "toolCall", kind: "tool", name: call.function ?? call.apiPath ?? "", input };
}
