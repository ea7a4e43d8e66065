import type { AnswerPart } from "../callbacks";
import { answerParts } from "../citations";
import type { ModelOutput } from "../output";
import { elementIn } from "../tags";
import { splitThinking } from "../thinking";

/** This stage cannot reprompt, so an answer with no parts is passed on as one part that cites nothing. */
export function parseKnowledgeBase(output: ModelOutput): AnswerPart[] {
  const { rest } = splitThinking(output.text, /<answer(_part)?\s*>/i);
  const answer = elementIn(rest, "answer")?.content ?? rest.replace(/<\/answer>$/i, "");
  const parts = answerParts(answer);
  return parts.length > 0 ? parts : [{ text: answer.trim(), sources: [] }];
}
