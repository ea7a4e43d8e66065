import { counted, oneLine, printable, styled } from "../../report/terminal";
import type { Change, Comparison } from "../compare";
import type { CaseScore, Score } from "../score";
import type { Rate } from "../statistics";
import { costChanges, costTable } from "./cost-tables";
import { cureLines, failureLine, rubricsLine, type Report } from "./report";
import { table } from "./table";

const MAX_FAILURES_SHOWN = 5;

export function textReport(report: Report): string {
  const { file, target, caveat, cases, patterns, outcomes, against } = report;
  const sections = [
    [styled("bold", `${file}: ${counted(cases.length, "case")} on ${target}`)],
    ...cases.filter(({ passed }) => !passed).map(failedCase),
    metRubrics(report),
    table(
      ["Pattern", "Its cases", "95% interval", "Seen in other cases"],
      patterns.map(({ name, runs, elsewhere }) => [name, ...rateCells(runs), counted(elsewhere, "run")]),
    ),
    table(
      ["Outcome", "Turns", "95% interval"],
      outcomes.map(({ outcome, turns }) => [outcome, ...rateCells(turns)]),
    ),
    [...costTable(report), ...(report.costCaveat ? [styled("dim", report.costCaveat)] : [])],
    ...(against ? [...comparison(against), costChanges(against.before, report)] : []),
    [
      verdict(report),
      ...[rubricsLine(report), caveat].flatMap((line) => (line ? styled("yellow", line) : [])),
    ],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function failedCase(one: CaseScore): string[] {
  const { name, runs, failures } = one;
  const more = failures.length - MAX_FAILURES_SHOWN;
  const details = [
    ...failures.slice(0, MAX_FAILURES_SHOWN).map((failure) => failureLine(failure, one)),
    ...(more > 0 ? [`and ${more} more; --format json lists all`] : []),
    ...cureLines(one),
  ];
  const often = runs.total > 1 ? `  passed ${rateCells(runs).join(", ")}` : "";
  return [
    `${styled("red", "FAIL")} ${printable(name)}${often}`,
    ...details.map((line) => `  ${printable(line)}`),
  ];
}

/** The reasons for a failure are given with its case. */
function metRubrics({ cases }: Score): string[] {
  return cases.flatMap(({ name, judgements }) => {
    const met = judgements.filter(({ verdict }) => verdict === "pass");
    const distinct = new Map(met.map((one) => [`${one.turn} ${one.rubric}`, one]));
    return Array.from(distinct.values(), ({ rubric, reason }) =>
      oneLine(`${name}: the judge passed "${rubric}": ${reason}`, 300),
    );
  });
}

function comparison({ ref, commit, runs, cases, patterns, promptDiff }: Comparison): string[][] {
  const heading = (first: string) => [first, "Before", "After", "Change"];
  const colour = (line: string) =>
    line.startsWith("+")
      ? styled("green", line)
      : line.startsWith("-")
        ? styled("red", line)
        : printable(line);
  return [
    [styled("bold", `Against ${ref} (${commit.slice(0, 7)})`)],
    promptDiff
      ? promptDiff.split("\n").map(colour)
      : ["The prompts, tool descriptions and inference settings are the same."],
    table(heading("Case"), cases.map(changeCells)),
    table(heading("Pattern"), [...patterns, { name: "All runs", ...runs }].map(changeCells)),
  ];
}

function changeCells({ name, before, after, change, beyondNoise }: Change & { name: string }): string[] {
  const remark = change === "same" ? "" : beyondNoise ? change : `${change}, within noise`;
  return [name, `${before.count}/${before.total}`, `${after.count}/${after.total}`, remark];
}

function verdict({ passed, runs, threshold }: Report): string {
  const [, interval] = rateCells(runs);
  const score = `${runs.count} of ${counted(runs.total, "run")} passed (${percent(runs.rate)}; 95% interval ${interval})`;
  return `${passed ? styled("green", "PASS") : styled("red", "FAIL")} ${score}. The threshold is ${percent(threshold)}.`;
}

function rateCells({ count, total, rate, interval }: Rate): [share: string, interval: string] {
  if (total === 0) return ["not run", ""];
  return [`${count}/${total} (${percent(rate)})`, interval.map(percent).join(" to ")];
}

/** Never rounded up to 100%, which would say that nothing failed. */
function percent(share: number): string {
  return `${share > 0.99 && share < 1 ? Math.floor(share * 1000) / 10 : Math.round(share * 100)}%`;
}
