import type { AgentEvent, AgentInput, TracePart } from "../../bedrock/trace";
import type { SummaryReport } from "../loop/options";
import { endingInput, messageInput } from "./agent-input";
import { Deadline } from "./deadline";
import { turnError } from "./turn-error";
import type { TurnOptions } from "./options";
import type { TurnEnd, TurnRequest } from "../protocol/turn";
import { replyTo } from "./reply";
import { readRequest } from "./request";
import type { Timeline } from "../protocol/timeline";
import { Watch } from "./watch";

/** Where a turn's events come from: InvokeAgent, or the loop. */
export type Source = (
  input: AgentInput,
  turn: { signal: AbortSignal; onSummary: (summary: SummaryReport) => void },
) => AsyncIterable<AgentEvent>;

/** What there is to know of a turn once it is over. Metrics and the log are made from it. */
export interface TurnRecord {
  /** Unset when it was invalid. */
  request?: TurnRequest;
  end: TurnEnd;
  timeline: Timeline;
  summaries: SummaryReport[];
  /** What made the turn fail, or else what failed once it had its reply. */
  error?: unknown;
  ms: number;
}

/** Runs one turn. It never rejects: what the model causes is a fallback, and any other failure an error event. */
export async function runTurn(
  event: unknown,
  source: Source,
  options: TurnOptions,
  onTrace: (trace: TracePart) => void,
): Promise<TurnRecord> {
  const started = Date.now();
  const watch = new Watch(options.limits);
  const summaries: SummaryReport[] = [];
  const record = (rest: Pick<TurnRecord, "request" | "end" | "error">): TurnRecord => ({
    ...rest,
    timeline: watch.timeline,
    summaries,
    ms: Date.now() - started,
  });

  const read = readRequest(event, options.limits);
  if ("problem" in read)
    return record({ end: { type: "error", code: "invalid_request", message: read.problem } });
  const { request } = read;

  const deadline = new Deadline(options.limits.seconds);
  const { signal } = deadline;
  const follow = async (input: AgentInput, see: (event: AgentEvent) => "stop" | undefined) => {
    for await (const each of source(input, { signal, onSummary: (summary) => summaries.push(summary) })) {
      signal.throwIfAborted();
      if (see(each) === "stop") break;
    }
  };
  const see = (each: AgentEvent) => {
    watch.add(each);
    if (watch.overrun) return "stop";
    if ("trace" in each) onTrace(each.trace);
    return undefined;
  };

  let end: TurnEnd | undefined;
  try {
    if (request.message !== undefined) {
      const input = await deadline.within(messageInput(request, request.message, options.attributes));
      await deadline.within(follow(input, see));
      end = await replyTo(watch, options, { caller: request.caller, signal });
    }
    if (request.endConversation) await deadline.within(follow(endingInput(request), () => undefined));
    return record({ request, end: end ?? { type: "ended" } });
  } catch (error) {
    return record({ request, end: end ?? turnError(error), error });
  } finally {
    deadline.close();
  }
}
