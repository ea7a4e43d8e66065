import type { CaseRequest } from "../../messages";
import type { Turn } from "../state/turn";

/** A case that says all that the agent had been told, up to this turn. */
export function caseRequestOf(name: string, turn: Turn, turns: Turn[]): CaseRequest {
  const { number, conversationId, sentAt, served } = turn.data;
  const earlier = turns.filter(
    ({ data }) =>
      data.conversationId === conversationId && data.number < number && data.result?.type === "reply",
  );
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return { name, caller: served.caller, now: sentAt, timeZone, turns: [...earlier, turn].map(seen) };
}

function seen({ data: { message, requests, result }, events }: Turn): CaseRequest["turns"][number] {
  const answered = requests.flatMap((request) => request.answered ?? []);
  const verdicts = answered.flatMap(({ call, answer }) =>
    call.needs === "approval" && "approved" in answer ? [answer.approved] : [],
  );
  const results = answered.flatMap(({ call, answer }) =>
    "result" in answer ? [[call.tool, answer.result] as const] : [],
  );
  const outcome = result?.type === "reply" ? result.outcome : undefined;
  // The calls of a turn that went wrong are no model for the next.
  const isModel = outcome !== undefined && outcome !== "fallback" && !events.isEmpty;
  return {
    message,
    outcome,
    timeline: isModel ? { steps: events.toolSteps.map(({ result, ...step }) => step) } : undefined,
    // A case has one verdict for a turn, and must not approve what its author denied.
    approve: verdicts.length > 0 ? verdicts.every(Boolean) : undefined,
    results: results.length > 0 ? Object.fromEntries(results) : undefined,
  };
}
