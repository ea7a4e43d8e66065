import type { Contract } from "../contract/contract";
import { partialReply } from "../contract/partial-reply";
import type { DraftRules } from "../protocol/drafts";

/** Nothing goes early that the review hook could still change. */
export function draftRules(contract: Contract<unknown> | undefined): DraftRules {
  if (!contract) return { textIsAnswer: "unformatted", reviewsText: false };
  const { answerField, text, review, reviewKeepsAnswer } = contract;
  return {
    textIsAnswer: answerField !== undefined && !text ? "always" : "never",
    reviewsText: review !== undefined && !reviewKeepsAnswer,
    partialOf: review ? undefined : (output, context) => partialReply(contract, output, context),
  };
}
