import { ChatError, type ReplyFrame } from "../../../client";
import type { TurnEnd } from "../../../functions/protocol/turn";
import { TimelineBuilder, type Step } from "../../../functions/protocol/timeline";
import type { TurnMessage } from "../messages";
import type { Mark } from "./marks";

/** One message and all that came of it. The chat API gives its result, and the feed gives the rest. */
export class Turn {
  /** The feed's name for it. Unset while no event has come. */
  id?: string;
  result?: ReplyFrame | Error;
  private end?: TurnEnd;
  private readonly builder = new TimelineBuilder();

  constructor(
    readonly number: number,
    readonly message: string,
    /** Whether the stand-in wrote its output, and estimated its token counts. */
    readonly scripted: boolean,
  ) {}

  get steps(): Step[] {
    return this.builder.timeline.steps;
  }

  get mark(): Mark {
    if (!this.result) return "running";
    return this.result instanceof Error ? "failed" : this.result.outcome;
  }

  /** Why it is not simply valid. */
  get reasons(): string[] {
    const { result, end } = this;
    if (!(result instanceof Error)) return result && end?.type === "reply" ? end.reasons : [];
    const told = result instanceof ChatError ? `${result.code}: ${result.message}` : result.message;
    return end?.type === "error" && end.detail ? [told, end.detail] : [told];
  }

  add(event: TurnMessage["event"]): void {
    if (event.type === "event") this.builder.add(event.event);
    else this.end = event;
  }

  /** What went wrong at this step, as far as one step can be named. */
  markOf(step: Step): Mark | undefined {
    const { mark } = this;
    const isOpen = (step.kind === "model" ? step.rawOutput : step.result) === undefined;
    const isLast = step === this.steps.at(-1);
    if (isOpen && isLast && (mark === "running" || mark === "failed")) return mark;
    if (step.kind !== "model") return undefined;
    if (step.parsed.isValid === false) return "refused";
    if ("reprompt" in step.parsed) return "reprompted";
    const isFormatter = isLast && step.stage === "POST_PROCESSING";
    return isFormatter && (mark === "mended" || mark === "fallback") ? mark : undefined;
  }
}
