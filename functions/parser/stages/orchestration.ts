import type { Step } from "../callbacks";
import { answerParts } from "../citations";
import { type ModelOutput, ranOutOfTokens } from "../output";
import { elementIn, tagsIn } from "../tags";
import { splitThinking } from "../thinking";
import { CALL_TAGS, xmlCalls } from "../xml-calls";

const RESULT = new RegExp(`<(answer|answer_part|${CALL_TAGS})[\\s>]`, "i");
const CUT_OFF = "Your output reached the length limit and was cut off. Write it again, more briefly.";
const NO_ANSWER =
  "Your output held no answer and no tool call. Call a tool, or answer inside <answer></answer>.";
const UNREADABLE_CALL = "Your tool call could not be read. Call the tool in the way that you were given.";

export function parseOrchestration(output: ModelOutput): Step {
  const { thinking, rest } = splitThinking(output.text, RESULT);
  const rationale = thinking || output.reasoning || (output.toolCalls.length > 0 ? rest : "");
  return { ...stepOf(output, rest), ...(rationale && { rationale }) };
}

function stepOf(output: ModelOutput, text: string): Step {
  const answer = elementIn(text, "answer");
  // A call that an answer only quotes must not run.
  const outside = answer ? text.slice(0, answer.start) + text.slice(answer.end) : text;
  const calls = output.toolCalls.length > 0 ? output.toolCalls : xmlCalls(outside);
  if (ranOutOfTokens(output) && (calls.length > 0 || !answer?.closed)) return reprompt(CUT_OFF);
  if (calls.length > 0) return { type: "call", calls };
  if (answer) return answerStep(answer.content);
  if (tagsIn(text, CALL_TAGS).length > 0) return reprompt(UNREADABLE_CALL);
  // Where the template opens `<answer>` for the model, the output only closes it.
  return answerStep(text.slice(0, tagsIn(text, "answer")[0]?.start));
}

function answerStep(content: string): Step {
  const parts = answerParts(content);
  if (parts.length > 0) return { type: "answer", text: parts.map(({ text }) => text).join(" "), parts };
  const text = content.trim();
  return text && tagsIn(text, "answer_part").length === 0 ? { type: "answer", text } : reprompt(NO_ANSWER);
}

function reprompt(message: string): Step {
  return { type: "reprompt", message };
}
