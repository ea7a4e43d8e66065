import { randomUUID } from "node:crypto";
import type { OnTrace } from "../classic/trace-line";
import { unlessAborted } from "../protocol/abort";
import { Drafts } from "../protocol/drafts";
import { eventsOf, type OnEvent } from "../protocol/events";
import { failureOf, InvalidRequest } from "../protocol/failure";
import { type Timeline, TimelineBuilder } from "../protocol/timeline";
import type { TurnEnd, TurnRequest } from "../protocol/turn";
import { endingInput, idsOf, messageInput } from "./agent-input";
import { draftRules } from "./draft-rules";
import { withPrices } from "./pricing";
import { replyTo } from "./reply";
import { readRequest } from "./request";
import type { RunningTurn, Runtime } from "./runtime";
import type { TurnOptions } from "./settings";
import { TimeLimitPassed, turnError } from "./turn-error";

/** What there is to know of a turn once it is over. Metrics and the log are made from it. */
export interface TurnRecord {
  /** Unset when it was invalid. */
  request?: TurnRequest;
  end: TurnEnd;
  timeline: Timeline;
  /** What made the turn fail, or else what failed once it had its answer. */
  error?: unknown;
  ms: number;
}

/** Past its time limit, a runtime has this long to store what it has done. */
const WIND_UP_MS = 5000;

/** Runs one turn. It never rejects: what the model causes is a fallback, and any other failure an error. */
export async function runTurn(
  event: unknown,
  runtime: Runtime,
  options: TurnOptions,
  out: { onEvent?: OnEvent; onTrace?: OnTrace; onEveryEvent?: OnEvent } = {},
): Promise<TurnRecord> {
  const started = Date.now();
  const { timeline, add } = new TimelineBuilder();
  const read = readRequest(event, options.limits);
  if ("problem" in read)
    return { end: { type: "error", code: "invalid_request", message: read.problem }, timeline, ms: 0 };

  const { request } = read;
  const { report = ["traces"] } = request;
  const onTrace = report.includes("traces") ? out.onTrace : undefined;
  const listeners = [
    add,
    out.onEveryEvent,
    report.includes("events") ? out.onEvent : undefined,
    onTrace && runtime.tracer?.(idsOf(request).sessionId, onTrace),
  ];
  const id = randomUUID();
  const tell: OnEvent = (each) => listeners.forEach((listener) => listener?.(each));
  const emit = withPrices(eventsOf(id, tell), options);
  const { seconds } = options.limits;
  const [limit, lastResort] = [timeLimit(seconds), timeLimit(seconds, WIND_UP_MS)];
  const drafts = request.stream ? new Drafts(emit, draftRules(options.contract)) : undefined;
  const turn = {
    emit,
    drafts,
    onTrace,
    signal: limit.signal,
    requestId: request.requestId,
    answers: request.answers,
  };

  let end: TurnEnd | undefined;
  let error: unknown;
  try {
    if (request.message !== undefined || request.answers) {
      const origin = { ...request, turn: { id, deadline: started + seconds * 1000 } };
      const input = await unlessAborted(messageInput(origin, options.attributes), limit.signal);
      const ending = await unlessAborted(runtime.answer(input, turn), lastResort.signal);
      if ("cause" in ending) error = ending.cause;
      end = await replyTo(ending, options, { caller: request.caller, signal: limit.signal, input });
    }
    if (end?.type !== "paused") await unlessAborted(housekeeping(request, runtime, turn), limit.signal);
  } catch (cause) {
    error = cause;
    end ??= turnError(cause);
  }
  if (end) drafts?.close(end);
  emit({ type: "end", failure: end?.type === "error" ? failureOf(error) : undefined });
  listeners.length = 0;
  for (const each of [limit, lastResort]) each.close();
  return { request, end: end ?? { type: "ended" }, timeline, error, ms: Date.now() - started };
}

/** What a request may ask for besides an answer. */
async function housekeeping(request: TurnRequest, runtime: Runtime, turn: RunningTurn): Promise<void> {
  if (request.cancel !== undefined) {
    if (!runtime.cancel) throw new InvalidRequest("A turn on Bedrock Agents cannot be stopped.");
    await runtime.cancel(idsOf(request).sessionId, request.cancel);
  }
  if (request.erase) await runtime.erase(endingInput(request), request.erase === "memory", turn);
  else if (request.endConversation) await runtime.endConversation(endingInput(request), turn);
}

function timeLimit(seconds: number, extraMs = 0) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(new TimeLimitPassed(seconds)), seconds * 1000 + extraMs);
  return {
    signal: controller.signal,
    /** Also drops any request that is still open, as InvokeAgent's is when a turn is stopped. */
    close() {
      clearTimeout(timer);
      controller.abort(OVER);
    },
  };
}

const OVER = new Error("The turn is over.");
