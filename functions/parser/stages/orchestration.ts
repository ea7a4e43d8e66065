import type { Step } from "../callbacks";
import { answerParts } from "../citations";
import { type ModelOutput, type OutputContext, ranOutOfTokens } from "../output";
import { splitReasoning } from "../reasoning";
import { type Element, elementIn, tagsIn, unquoted } from "../tags";
import { legacyCalls, triesToCall } from "../text-calls";
import { xmlCalls } from "../xml-calls";

export const STEP = { tags: "answer|answer_part|function_calls?|invoke" };

/** Nova's default prompt tells the model to decline with this action, which no agent defines. */
export const DECLINE = "outOfDomain";
const REFUSAL: Step = { type: "answer", text: "Sorry, I can't help with that.", refused: true };

const CUT_OFF = "Your output reached the length limit and was cut off. Write it again, more briefly.";
const NO_ANSWER =
  "Your output held no answer and no tool call. Call a tool, or answer inside <answer></answer>.";
const UNREADABLE_CALL = "Your tool call could not be read. Call the tool in the way that you were given.";
const UNCLEAR =
  "Your answer could not be told from the rest. Close your thinking, then write one <answer></answer> with no such tags inside it.";

export function parseOrchestration(output: ModelOutput, { tools }: OutputContext): Step {
  const { reasoning, rest, doubtful } = splitReasoning(output.text, STEP);
  const rationale = reasoning || output.reasoning || (output.toolCalls.length > 0 ? rest : "");
  return { ...stepOf(output, rest, doubtful, tools), ...(rationale && { rationale }) };
}

function stepOf(output: ModelOutput, text: string, doubtful: boolean, tools?: readonly string[]): Step {
  const answer = elementIn(text, "answer");
  const before = text.slice(0, answer?.start);
  const after = answer ? text.slice(answer.end) : "";
  // A call that an answer only quotes must not run. An answer that follows a call is made up, or is its argument.
  // Beside a marked answer, JSON is a call only if it names a tool that is known to be offered.
  const known = answer ? (tools ?? []) : tools;
  const outside = triesToCall(before, known) ? text : before + after;
  const triesCall = triesToCall(outside, known);
  const written = triesCall && !doubtful ? [...xmlCalls(outside), ...legacyCalls(outside)] : [];
  const calls = output.toolCalls.length > 0 ? output.toolCalls : written;
  if (ranOutOfTokens(output) && (calls.length > 0 || !answer?.closed)) return reprompt(CUT_OFF);

  const declines =
    calls.length > 0
      ? calls.some(({ name }) => name.replace(/^user(__|::)/, "") === DECLINE)
      : outside.includes(`${DECLINE}(`) || answer?.content.trimStart().startsWith(`${DECLINE}(`);
  if (declines && !tools?.includes(DECLINE)) return REFUSAL;
  if (calls.length > 0) return { type: "call", calls };
  if (doubtful || (answer && elementIn(after, "answer"))) return reprompt(UNCLEAR);
  if (triesCall) return reprompt(UNREADABLE_CALL);
  if (answer && endsAtQuote(answer, after)) return reprompt(UNCLEAR);
  // Where the template opens `<answer>` for the model, the output only closes it.
  return answerStep((answer ?? elementIn(`<answer>${text}`, "answer"))?.content ?? "");
}

/** Whether a stop sequence, or the tag itself, ended the answer at a `</answer>` that was part of a sentence. */
function endsAtQuote({ content, closed }: Element, after: string): boolean {
  return closed ? /^\S.*[ "']$/s.test(content) && /^["' ]+\w/.test(after) : /\s`$/.test(unquoted(content));
}

function answerStep(content: string): Step {
  const parts = answerParts(content);
  if (parts.length > 0) return { type: "answer", text: parts.map(({ text }) => text).join(" "), parts };
  const text = content.trim();
  return text && tagsIn(unquoted(text), "answer_part").length === 0
    ? { type: "answer", text }
    : reprompt(NO_ANSWER);
}

function reprompt(message: string): Step {
  return { type: "reprompt", message };
}
