import type { Verdict } from "../callbacks";
import { type ModelOutput, ranOutOfTokens } from "../output";
import { elementsIn } from "../tags";
import { splitThinking } from "../thinking";

/** D is a request that the agent can answer, and E a reply to its question. */
const ALLOWED = /^[DE]$/i;

/** Fails closed. The model may quote a category from the user's message, so every one that it gives must allow. */
export function parsePreProcessing(output: ModelOutput): Verdict {
  const { thinking, rest } = splitThinking(output.text, /<category\s*>/i, () => false);
  const categories = elementsIn(rest, "category").map(({ content }) => content.trim());
  const valid =
    !ranOutOfTokens(output) && categories.length > 0 && categories.every((one) => ALLOWED.test(one));
  return { valid, rationale: thinking || output.reasoning };
}
