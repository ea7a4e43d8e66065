import { Halt, REFUSED } from "../../protocol/ending";
import { enabledStage, type Turn } from "../context";
import { guard } from "../guardrail";
import { callModel } from "../model-call";
import { questionValues } from "../prompt/question-values";
import { historyFor } from "../prompt/scratchpad";

/** Refuses the turn unless the guardrail and PRE_PROCESSING let the message pass. */
export async function screen(turn: Turn): Promise<undefined> {
  const { state } = turn;
  state.input.inputText = await guard(turn, "message", state.input.inputText);
  const cleared = preProcess(turn);
  const decideMeanwhile = enabledStage(turn, "PRE_PROCESSING")?.concurrent && turn.features?.decideMeanwhile;
  if (decideMeanwhile) return decideMeanwhile(turn, cleared);
  await cleared;
  state.next = "decide";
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
