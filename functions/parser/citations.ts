import type { AnswerPart } from "./callbacks";
import { elementIn, elementsIn, tagsIn, unquoted } from "./tags";

/** The `<answer_part>`s of an answer, or none. Text between them becomes a part with no source. */
export function answerParts(answer: string): AnswerPart[] {
  if (tagsIn(unquoted(answer), "answer_part").length === 0) return [];
  const elements = elementsIn(answer, "answer_part");
  const parts = elements.flatMap(({ content, end }, index) => [
    partOf(content),
    uncited(answer.slice(end, elements[index + 1]?.start)),
  ]);
  return elements[0]
    ? [uncited(answer.slice(0, elements[0].start)), ...parts].filter(({ text }) => text)
    : [];
}

function partOf(content: string): AnswerPart {
  const text = elementIn(content, "text");
  const body = text?.content ?? content;
  const ends = text?.closed ? undefined : tagsIn(body, "sources?")[0]?.start;
  const sources = elementsIn(content, "source").filter(({ closed }) => closed);
  return {
    text: body.slice(0, ends).trim(),
    sources: sources.map((source) => source.content.trim()).filter(Boolean),
  };
}

function uncited(text: string): AnswerPart {
  return { text: text.trim(), sources: [] };
}
