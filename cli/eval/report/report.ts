import { counted } from "../../report/terminal";
import type { Suite } from "../cases/suite";
import type { Comparison } from "../compare";
import { rubricScore, type RubricScore } from "../rubrics";
import type { CaseScore, Score } from "../score";

export interface Report extends Score {
  file: string;
  /** The share of runs that passed reaches the threshold, and the judge never failed. */
  passed: boolean;
  threshold: number;
  /** Unset when no case has a rubric. */
  rubrics?: RubricScore;
  against?: Comparison;
}

export function reportOf(suite: Suite, score: Score, judge: string | undefined, threshold: number): Report {
  const rubrics = rubricScore(suite, score, judge);
  const judgeFailed = rubrics && "errors" in rubrics && rubrics.errors > 0;
  return {
    file: suite.file,
    passed: score.runs.rate >= threshold && !judgeFailed,
    threshold,
    ...score,
    rubrics,
  };
}

/** A failure, with its pattern. `turn` and `runs` are said only where they tell something. */
export function failureLine(
  { turn, pattern, message, runs }: CaseScore["failures"][number],
  of: CaseScore,
): string {
  const where = turn > 1 ? `Turn ${turn}: ` : "";
  const often = of.runs.total > 1 ? ` (${runs} of ${of.runs.total} runs)` : "";
  return `${pattern ? `[${pattern}] ` : ""}${where}${message}${often}`;
}

export function cureLines({ failures }: CaseScore): string[] {
  return [
    ...new Set(
      failures.flatMap(({ pattern, cure }) => (pattern && cure ? `Usual cure for ${pattern}: ${cure}` : [])),
    ),
  ];
}

/** Whose score the rubrics have, or that they have none. */
export function rubricsLine({ rubrics }: Report): string | undefined {
  if (!rubrics) return undefined;
  if ("notChecked" in rubrics) {
    const { notChecked, skippedCases } = rubrics;
    const skipped =
      skippedCases.length > 0
        ? `, and so ${counted(skippedCases.length, "case")} with nothing else to check`
        : "";
    return `Not checked: ${counted(notChecked, "rubric")}${skipped}. Add --judge MODEL.`;
  }
  const { judge, met, errors } = rubrics;
  const failed =
    errors > 0
      ? ` The judge failed ${counted(errors, "time")}, which fails the eval whatever the threshold.`
      : "";
  return `Rubrics: ${met.count} of ${met.total} met. That is a model's judgement (${judge}), and it can be wrong.${failed}`;
}
