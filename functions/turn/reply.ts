import * as z from "zod";
import { tryParseJson } from "../../bedrock/json";
import { fallbackTexts } from "../contract/best-text";
import { checkContract } from "../contract/check";
import type { Contract, ToolResult } from "../contract/contract";
import { type CheckedReply, fallbackReply, isOversized, refusalReply } from "../contract/replies";
import type { TurnLimits } from "../protocol/limits";
import { citationsOf } from "./citations";
import type { TurnOptions } from "./options";
import type { Caller, TurnReply } from "../protocol/turn";
import type { Timeline } from "../protocol/timeline";
import type { Watch } from "./watch";

/** Gives an agent with no contract the same refusals and fallbacks. */
const PLAIN_TEXT: Contract<string> = { schema: z.string(), fallback: (text) => text };

const CUT_OFF = "POST_PROCESSING ran out of tokens";

/** The reply to a turn that has run. Whatever the model did, it fits the contract. */
export async function replyTo(
  watch: Watch,
  { contract, limits }: TurnOptions,
  turn: { caller: Caller; signal: AbortSignal },
): Promise<TurnReply> {
  const substitute = await substituteFor(watch, (contract ?? PLAIN_TEXT) as Contract<unknown>, limits);
  if (substitute) return { type: "reply", ...substitute, citations: [] };

  const citations = citationsOf(watch.citations);
  if (!contract) return { type: "reply", ...(await plainReply(watch, limits)), citations };

  const toolResults = toolResultsOf(watch.timeline);
  const options = { ...turn, answer: watch.answer, limits, toolResults, citations };
  const { feedback, ...checked } = await checkContract(contract, watch.text, options);
  return { type: "reply", ...explained(checked, watch), citations };
}

function substituteFor(
  { refusal, overrun, text, answer }: Watch,
  contract: Contract<unknown>,
  limits: TurnLimits,
) {
  if (refusal) {
    return refusalReply(contract, {
      text: refusal.byGuardrail ? text : undefined,
      reasons: [refusal.reason],
      limits,
    });
  }
  if (overrun === undefined) return undefined;
  return fallbackReply(contract, { texts: fallbackTexts("", answer), reasons: [overrun], limits });
}

async function plainReply(watch: Watch, limits: TurnLimits): Promise<CheckedReply<string>> {
  const { text } = watch;
  const reasons = [
    ...(text.trim() === "" ? ["the output is empty"] : []),
    ...(watch.formatterCutOff ? [CUT_OFF] : []),
    ...(isOversized(text, limits.replyBytes)
      ? [`the reply is over the limit of ${limits.replyBytes} bytes (replyBytes)`]
      : []),
  ];
  if (reasons.length > 0) return fallbackReply(PLAIN_TEXT, { texts: [watch.answer], reasons, limits });
  return { reply: text, text, outcome: "valid", reasons, counts: {} };
}

/** Adds what the trace knows of a fallback, and the contract check cannot. */
function explained(
  checked: CheckedReply<unknown>,
  { timeline, formatterCutOff }: Watch,
): CheckedReply<unknown> {
  if (checked.outcome !== "fallback") return checked;
  if (formatterCutOff) return { ...checked, reasons: [...checked.reasons, CUT_OFF] };
  const formatted = timeline.steps.some((step) => step.kind === "model" && step.stage === "POST_PROCESSING");
  // Classic may send a question to the user unformatted. Wrapping it loses nothing.
  if (formatted || !timeline.answer?.asksUser) return checked;
  return { ...checked, outcome: "mended", reasons: ["the agent's question was not formatted"] };
}

function toolResultsOf({ steps }: Timeline): ToolResult[] {
  return steps.flatMap((step) => {
    if (step.kind === "model" || step.result === undefined) return [];
    const parsed = tryParseJson(step.result);
    return {
      tool: step.name,
      arguments: step.arguments,
      result: parsed === undefined ? step.result : parsed,
    };
  });
}
