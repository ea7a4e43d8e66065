import { Halt, REFUSED } from "../../protocol/ending";
import { enabledStage, type Turn } from "../context";
import { guard } from "../guardrail";
import { callModel } from "../model-call";
import { questionValues } from "../prompt/question-values";
import { historyFor } from "../prompt/scratchpad";
import { decide } from "./orchestration";

/** Refuses the turn unless the guardrail and PRE_PROCESSING let the message pass. */
export async function screen(turn: Turn): Promise<undefined> {
  const { state } = turn;
  state.input.inputText = await guard(turn, "message", state.input.inputText);
  if (enabledStage(turn, "PRE_PROCESSING")?.concurrent) return decideMeanwhile(turn);
  await preProcess(turn);
  state.next = "decide";
  return undefined;
}

/** ORCHESTRATION's first call only says what to do next, so it can start before the verdict. */
async function decideMeanwhile(turn: Turn): Promise<undefined> {
  const refused = new AbortController();
  const cleared = preProcess(turn);
  cleared.catch(() => refused.abort(new Error("The message did not pass PRE_PROCESSING.")));
  const early = { ...turn, cleared, unwanted: AbortSignal.any([refused.signal, turn.unwanted ?? []].flat()) };
  for (const outcome of await Promise.allSettled([cleared, decide(early)])) {
    if (outcome.status === "rejected") throw outcome.reason;
  }
  turn.memories = early.memories;
  return undefined;
}

async function preProcess(turn: Turn): Promise<void> {
  const stage = enabledStage(turn, "PRE_PROCESSING");
  if (!stage) return;
  const { parsed } = await callModel(turn, {
    key: "preProcessing",
    stage,
    prompt(squeezed) {
      const history = historyFor(turn.session.turns, [], squeezed);
      return { values: questionValues(turn, history), history };
    },
    shown: ({ valid, rationale = "" }) => ({ isValid: valid, rationale }),
  });
  if (!parsed.valid) throw new Halt({ type: "refused", reason: REFUSED.screened });
}
