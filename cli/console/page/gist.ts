import { isRecord } from "../../../bedrock/json";
import type { ModelStep, Step } from "../../../functions/protocol/timeline";

/** More than a row can show. The rest is in the open step. */
const MAX_LENGTH = 200;

/** What a step did, in one line, so that a turn can be read with every step closed. */
export function gistOf(step: Step): string {
  const gist =
    step.kind === "model"
      ? decisionOf(step)
      : Object.entries(step.arguments)
          .map(([name, value]) => `${name}: ${value}`)
          .join(" · ");
  return gist.slice(0, MAX_LENGTH);
}

function decisionOf({ parsed: { isValid, calls, answer, question, reprompt } }: ModelStep): string {
  if (typeof isValid === "boolean") return isValid ? "Accepts the message" : "Refuses the message";
  if (typeof reprompt === "string") return `Is told: ${reprompt}`;
  if (Array.isArray(calls))
    return `Calls ${calls
      .filter(isRecord)
      .map(({ name }) => name)
      .join(", ")}`;
  if (typeof question === "string") return `Asks: ${question}`;
  return typeof answer === "string" ? `Answers: ${answer}` : "";
}
