import type { Usage } from "../../../functions/protocol/usage";
import { dollars } from "../../report/dollars";
import { duration } from "../../report/terminal";
import type { Score } from "../score";
import { table } from "./table";

const COLUMNS = ["Tokens in", "Cache read", "Cache write", "Tokens out", "Dollars"];
const AGENT = "The agent";

/** What each stage used, over all runs. */
export function costTable({ stages, usage }: Score): string[] {
  const rows = stages.map((one) => [
    one.stage,
    String(one.calls),
    ...(one.stage === "tools" ? COLUMNS.map(() => "") : usageCells(one)),
    duration(one.medianMs),
    duration(one.p95Ms),
  ]);
  const afterAgent = stages.filter(({ stage }) => stage !== "judge").length;
  return table(
    ["Stage", "Calls", ...COLUMNS, "Median", "95th percentile"],
    afterAgent > 0 ? rows.toSpliced(afterAgent, 0, [AGENT, "", ...usageCells(usage)]) : rows,
  );
}

export function costChanges(before: Score, after: Score): string[] {
  const [was, is] = [cellsByStage(before), cellsByStage(after)];
  const stages = [...new Set([...is.keys(), ...was.keys()])].filter((stage) => stage !== AGENT);
  return table(
    ["Before → after", ...COLUMNS],
    [...stages, AGENT].map((stage) => [
      stage,
      ...COLUMNS.map((_, column) => [was, is].map((side) => side.get(stage)?.[column] ?? "none").join(" → ")),
    ]),
  );
}

function cellsByStage({ stages, usage }: Score): Map<string, string[]> {
  const ofModels = stages.filter(({ stage }) => stage !== "tools" && stage !== "judge");
  return new Map([
    ...ofModels.map((one) => [one.stage, usageCells(one)] as const),
    [AGENT, usageCells(usage)],
  ]);
}

function usageCells({ inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens, usd }: Usage): string[] {
  const tokens = [inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens];
  return [...tokens.map((count) => count.toLocaleString("en-US")), dollars(usd)];
}
