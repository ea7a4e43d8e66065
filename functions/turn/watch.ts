import type { AgentEvent, Attribution, Trace } from "../../bedrock/trace";
import type { TurnLimits } from "../protocol/limits";
import { onlyMasks } from "../loop/guardrail-verdict";
import { wasFiltered } from "../../bedrock/stop-reasons";
import { decodeOutput, ranOutOfTokens } from "../parser/output";
import { type Timeline, TimelineBuilder } from "../protocol/timeline";

/** Follows a turn's events, and so learns what neither runtime says outright: a refusal, or a limit passed. */
export class Watch {
  /** The chunks so far. */
  text = "";
  readonly citations: Attribution["citations"] = [];
  refusal?: { reason: string; byGuardrail: boolean };
  /** The limit that the turn has passed. It must then stop. */
  overrun?: string;
  formatterCutOff = false;

  private readonly builder = new TimelineBuilder();
  private steps = 0;
  private textBytes = 0;
  /** Whether a guardrail is in use and has yet to pass the answer that the trace shows. */
  private answerUnchecked = false;

  constructor(private readonly limits: TurnLimits) {}

  get timeline(): Timeline {
    return this.builder.timeline;
  }

  /** ORCHESTRATION's answer, if it may be shown. A fallback must not be a way round the guardrail. */
  get answer(): string | undefined {
    return this.answerUnchecked ? undefined : this.timeline.answer?.text;
  }

  add(event: AgentEvent): void {
    if ("chunk" in event) {
      this.text += event.chunk.text;
      this.citations.push(...(event.chunk.attribution?.citations ?? []));
      this.textBytes += Buffer.byteLength(event.chunk.text);
      this.limit("modelOutputBytes", this.textBytes, "bytes of output");
      return;
    }
    const { trace } = event.trace;
    this.builder.add(event.trace);
    if (trace.guardrailTrace) this.addVerdict(trace.guardrailTrace);
    this.addOutput(trace);
    if (trace.orchestrationTrace?.modelInvocationInput) {
      const { type = "ORCHESTRATION" } = trace.orchestrationTrace.modelInvocationInput;
      if (type === "ORCHESTRATION") this.steps += 1;
    }
    this.limit("reprompts", this.timeline.reprompts, "reprompts");
    this.limit("steps", this.steps, "steps");
  }

  private addVerdict(verdict: NonNullable<Trace["guardrailTrace"]>): void {
    const { action, inputAssessments = [], outputAssessments = [] } = verdict;
    const onOutput = this.timeline.steps.length > 0;
    const intervened = action === "INTERVENED";
    // An answer that is traced after its check already has its masks.
    this.answerUnchecked = !onOutput || (intervened && this.timeline.answer !== undefined);
    if (!intervened || onlyMasks([...inputAssessments, ...outputAssessments])) return;
    this.refusal = {
      reason: `the guardrail blocked the ${onOutput ? "answer" : "message"}`,
      byGuardrail: true,
    };
  }

  private addOutput({ preProcessingTrace: pre, orchestrationTrace, postProcessingTrace: post }: Trace): void {
    const output = (pre ?? orchestrationTrace ?? post)?.modelInvocationOutput;
    if (!output) return;
    const raw = output.rawResponse?.content ?? "";
    this.limit("modelOutputBytes", Buffer.byteLength(raw), "bytes of output");
    if (this.overrun) return;
    const decoded = decodeOutput(raw);
    if (post) this.formatterCutOff = ranOutOfTokens(decoded);
    if (wasFiltered(decoded.stopReason)) {
      this.refusal = { reason: "the model's content filter withheld its output", byGuardrail: false };
    } else if (pre && output.parsedResponse?.isValid === false) {
      this.refusal = { reason: "PRE_PROCESSING refused the message", byGuardrail: false };
    }
  }

  private limit(name: keyof TurnLimits, used: number, unit: string): void {
    const allowed = this.limits[name];
    if (used > allowed) this.overrun ??= `the turn passed the limit of ${allowed} ${unit} (${name})`;
  }
}
