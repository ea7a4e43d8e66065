import type { RetrievedReference } from "../../../bedrock/retrieval";
import type { AnswerPart } from "../../parser/callbacks";
import type { Answered } from "../../protocol/ending";
import { finishedCalls, type TurnState } from "../state";

/** The passages that a turn has retrieved, and any `more`, under the ids that the model cites them by. */
export function passagesById(
  state: TurnState,
  more: RetrievedReference[] = [],
): Map<string, RetrievedReference> {
  const passages = [...finishedCalls(state).flatMap(({ result }) => result.passages ?? []), ...more];
  return new Map(passages.map((passage, index) => [`s${index + 1}`, passage]));
}

/** Leaves out sources that were never retrieved, and the parts that rest on those alone. */
export function citationsOf(state: TurnState, parts: readonly AnswerPart[]): Answered["citations"] {
  const passages = passagesById(state);
  return parts
    .map(({ text, sources }) => ({
      text,
      references: [...new Set(sources)].flatMap((id) => passages.get(id) ?? []),
    }))
    .filter(({ references }) => references.length > 0);
}
