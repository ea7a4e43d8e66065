import type { OnEvent } from "../../../functions/protocol/events";
import { TimelineBuilder } from "../../../functions/protocol/timeline";
import type { TurnEnd, TurnRequest } from "../../../functions/protocol/turn";
import { answererOf, turnThroughPauses, type Answerer } from "../../../local/answering";
import { entryOf, type Stubs } from "../../../local/setup";
import type { PauseAnswers } from "../cases/suite";
import { rawReply, type Target } from "./target";

/** The case does not say how to go on from a pause. */
class Unanswered extends Error {}

/** Turns through a turn function, here or deployed. `stubs` give the results of client tools that a case leaves out. */
export function turnsThrough(
  send: (request: TurnRequest, onEvent: OnEvent) => Promise<TurnEnd>,
  stubs?: Stubs["tools"],
): Target["turn"] {
  return async (request, answers = {}) => {
    const { timeline, add } = new TimelineBuilder();
    const askedToApprove: string[] = [];
    const answer = caseAnswerer(request, answers, stubs);
    const failed = (cause: string) => ({ outcome: "error" as const, text: "", reasons: [cause], timeline });
    try {
      const end = await turnThroughPauses({ turn: (each) => send(each, add) }, request, (call) => {
        if (call.needs === "approval") askedToApprove.push(call.tool);
        return answer(call);
      });
      if (end.type === "ended") return failed("The conversation ended.");
      if (end.type === "error") return failed(end.detail ?? end.message);
      // Only an agent with no contract replies in text, which may be JSON all the same.
      const { reply, text } = typeof end.reply === "string" ? rawReply(end.reply) : end;
      return { ...end, reply, text, timeline, askedToApprove };
    } catch (error) {
      if (error instanceof Unanswered) return failed(error.message);
      throw error;
    }
  };
}

function caseAnswerer(
  request: TurnRequest,
  { approve, results = {} }: PauseAnswers,
  stubs: Stubs["tools"],
): Answerer {
  const usual = answererOf(request, stubs, ({ tool }) => {
    if (approve !== undefined) return approve;
    throw new Unanswered(
      `The call to ${tool} needs approval. Give the turn approve: true or approve: false.`,
    );
  });
  return (call) => {
    const { id, tool, needs } = call;
    if (needs === "result" && Object.hasOwn(results, tool)) return { id, result: results[tool] };
    if (needs === "approval" || entryOf(stubs, tool)) return usual(call);
    throw new Unanswered(
      `The call to ${tool} needs the client's result. Give the turn results: { ${tool}: … }.`,
    );
  };
}
