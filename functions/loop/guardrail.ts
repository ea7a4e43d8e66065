import { verdictOf } from "../../bedrock/guardrail-verdict";
import { Halt, REFUSED } from "../protocol/ending";
import type { Loop } from "./context";

/**
 * Returns the text, masked if the guardrail says so, or refuses the turn.
 * Only new text is ever checked, so a message that was blocked cannot block the next.
 */
export async function guard(loop: Loop, on: "message" | "answer", text: string): Promise<string> {
  const guardrail = loop.definition.guardrailConfiguration;
  if (!guardrail || text.trim() === "") return text;
  const source = on === "message" ? "INPUT" : "OUTPUT";
  const {
    action,
    assessments = [],
    outputs = [],
  } = await loop.ports.guardrail({ ...guardrail, source, text }, loop.signal);
  const verdict = verdictOf(action === "GUARDRAIL_INTERVENED", assessments);
  loop.emit({ type: "guardrail", on, verdict, assessments });
  if (verdict === "passed") return text;
  const replacement = outputs[0]?.text;
  if (verdict === "masked" && replacement !== undefined) return replacement;
  throw new Halt({ type: "refused", reason: REFUSED[on], text: replacement });
}
