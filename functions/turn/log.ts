import { DependencyFailed } from "../loop/errors";
import { idsOf } from "./agent-input";
import type { TurnOptions } from "./options";
import type { Step } from "../protocol/timeline";
import type { TurnRecord } from "./turn";

/** Errors whose messages are about the deployment. Any other may quote a user, a model or a tool. */
const QUOTES_NOBODY = new Set([
  "AccessDeniedException",
  "ResourceNotFoundException",
  "ThrottlingException",
  "ServiceQuotaExceededException",
  "TimeoutError",
  "ContractError",
  "NewerStoredFormat",
]);

/** A turn as one log entry. Unless `logText` is set, it holds nothing that a user, model or tool wrote. */
export function logEntry({ agentName, logText }: TurnOptions, record: TurnRecord): Record<string, unknown> {
  const { request, end, timeline, summaries, error, ms } = record;
  const reply = end.type === "reply" ? end : undefined;
  const failedSummaries = summaries.flatMap((each) => ("error" in each ? describe(each.error, logText) : []));
  const troubled = error !== undefined || failedSummaries.length > 0 || reply?.outcome === "fallback";
  return {
    level: end.type === "error" && request ? "ERROR" : troubled ? "WARN" : "INFO",
    event: "turn",
    agent: agentName,
    version: timeline.agentVersion,
    session: request && idsOf(request).sessionId,
    result: end.type === "error" ? end.code : (reply?.outcome ?? end.type),
    reasons: end.type === "error" && !request ? [end.message] : reply?.reasons,
    error: error === undefined ? undefined : describe(error, logText),
    failedSummaries: failedSummaries.length > 0 ? failedSummaries : undefined,
    reprompts: timeline.reprompts,
    steps: timeline.steps.map((step) => stepEntry(step, logText)),
    ms,
    ...(logText && { caller: request?.caller.id, question: request?.message, reply: reply?.reply }),
  };
}

function stepEntry(step: Step, logText: boolean): Record<string, unknown> {
  if (step.kind !== "model") {
    return {
      tool: step.name,
      ms: step.ms,
      ...(logText && { arguments: step.arguments, result: step.result }),
    };
  }
  const { stage, inputTokens, outputTokens, ms, rawOutput } = step;
  return { stage, inputTokens, outputTokens, ms, ...(logText && { rawOutput }) };
}

function describe(error: unknown, logText: boolean): { name: string; message?: string } {
  if (!(error instanceof Error)) return { name: "Error", message: logText ? String(error) : undefined };
  if (logText || QUOTES_NOBODY.has(error.name)) return { name: error.name, message: error.message };
  return { name: error.name, message: error instanceof DependencyFailed ? error.summary : undefined };
}
