import type { Contract } from "../contract/contract";
import { shapesOf } from "../contract/schema-path";
import type { EarlyFields } from "../loop/context";
import { jsonSpans } from "../parser/json-spans";
import { splitReasoning } from "../parser/reasoning";
import { STEP } from "../parser/stages/orchestration";
import { tagsIn } from "../parser/tags";
import type { TurnLimits } from "../protocol/limits";
import { trialCheck } from "./reply";

const MIXED_UP =
  "Your answer could not be told from the JSON. Write the answer inside <answer></answer>, and the JSON after it.";

/** Only an agent with `contract.fieldsWithAnswer` bundles this. */
export function createEarlyFields(contract: Contract<unknown>, limits: TurnLimits): EarlyFields {
  const names = shapesOf([contract.schema]).flatMap(({ shape }) => Object.keys(shape));

  /** Such an answer may hold the fields by mistake, or may be about them. Only the model can say. */
  function endsInFields(answer: string): boolean {
    const span = jsonSpans(answer).at(-1);
    if (!span || /[\p{L}\p{N}]/u.test(answer.slice(span.end))) return false;
    return names.some((name) => span.json.includes(name));
  }

  return {
    read(output, answer) {
      // A tag inside one of the JSON's strings stays, for the contract to judge.
      const { rest } = splitReasoning(output, { ...STEP, json: true });
      const closing = tagsIn(rest, "answer").findLast((tag) => tag.closing);
      const fields = closing ? rest.slice(closing.end).trim() : "";
      const isApart = jsonSpans(fields).some(({ closed }) => closed);
      return !isApart && endsInFields(answer) ? { problem: MIXED_UP } : { fields };
    },
    fit: async (fields, answered) =>
      (await trialCheck(contract, limits, fields, answered)).outcome !== "fallback",
  };
}
