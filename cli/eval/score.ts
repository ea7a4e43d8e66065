import { STAGES } from "../../bedrock/stages";
import type { Suite } from "./cases/suite";
import type { CaseRuns, Cost, Failure, Run } from "./case-runs";
import { percentile, rateOf, sum, type Rate } from "./statistics";
import type { ObservedOutcome, Target } from "./targets/target";

export interface CaseScore {
  name: string;
  /** Every run passed. */
  passed: boolean;
  pattern?: string;
  runs: Rate;
  ms: number;
  /** Each distinct failure, and in how many runs it was seen. */
  failures: (Failure & { cure?: string; runs: number })[];
}

export interface PatternScore {
  name: string;
  cure: string;
  /** The runs of its own cases that did not show it. A run that ended in an error shows nothing, and is left out. */
  runs: Rate;
  /** How many runs of other cases showed it. */
  elsewhere: number;
}

export interface StageScore {
  stage: Cost["stage"];
  calls: number;
  inputTokens: number;
  outputTokens: number;
  medianMs: number;
  p95Ms: number;
}

/** How one agent did on a suite. It is also the JSON report. */
export interface Score {
  target: string;
  caveat?: string;
  runs: Rate;
  cases: CaseScore[];
  patterns: PatternScore[];
  outcomes: { outcome: ObservedOutcome; turns: Rate }[];
  stages: StageScore[];
}

const OUTCOMES: ObservedOutcome[] = ["valid", "mended", "json", "text", "refused", "fallback", "error"];

export function scoreOf(results: readonly CaseRuns[], { cures }: Suite, target: Target): Score {
  const runs = results.flatMap((result) => result.runs);
  const outcomes = runs.flatMap((run) => run.outcomes);
  return {
    target: target.description,
    caveat: target.caveat,
    runs: shareOf(runs, passed),
    cases: results.map((result) => caseScore(result, cures)),
    patterns: [...cures]
      .map(([name, cure]) => patternScore(name, cure, results))
      .filter((pattern) => pattern.runs.total + pattern.elsewhere > 0),
    outcomes: OUTCOMES.filter((outcome) => outcomes.includes(outcome)).map((outcome) => ({
      outcome,
      turns: shareOf(outcomes, (seen) => seen === outcome),
    })),
    stages: stageScores(runs.flatMap((run) => run.costs)),
  };
}

export function passed(run: Run): boolean {
  return run.failures.length === 0;
}

function shareOf<Item>(items: readonly Item[], counts: (item: Item) => boolean): Rate {
  return rateOf(items.filter(counts).length, items.length);
}

function caseScore({ case: { name, pattern }, runs }: CaseRuns, cures: Suite["cures"]): CaseScore {
  const failures = new Map<string, CaseScore["failures"][number]>();
  for (const run of runs) {
    for (const [key, failure] of new Map(run.failures.map((one) => [JSON.stringify(one), one]))) {
      const cure = cures.get(failure.pattern ?? "");
      failures.set(key, { ...failure, cure, runs: (failures.get(key)?.runs ?? 0) + 1 });
    }
  }
  return {
    name,
    passed: runs.every(passed),
    pattern,
    runs: shareOf(runs, passed),
    ms: Math.round(sum(runs.map(({ ms }) => ms))),
    failures: [...failures.values()],
  };
}

function patternScore(name: string, cure: string, results: readonly CaseRuns[]): PatternScore {
  const shows = (run: Run) => run.failures.some(({ pattern }) => pattern === name);
  const runsOf = (isOwn: boolean) =>
    results.filter((result) => result.case.probes.includes(name) === isOwn).flatMap(({ runs }) => runs);
  const judged = runsOf(true).filter((run) => shows(run) || !run.outcomes.includes("error"));
  return {
    name,
    cure,
    runs: shareOf(judged, (run) => !shows(run)),
    elsewhere: runsOf(false).filter(shows).length,
  };
}

function stageScores(costs: readonly Cost[]): StageScore[] {
  return [...Object.values(STAGES), "tools" as const].flatMap((stage) => {
    const own = costs.filter((cost) => cost.stage === stage);
    const times = own.map(({ ms }) => ms);
    if (own.length === 0) return [];
    return {
      stage,
      calls: own.length,
      inputTokens: sum(own.map((cost) => cost.inputTokens)),
      outputTokens: sum(own.map((cost) => cost.outputTokens)),
      medianMs: percentile(times, 0.5),
      p95Ms: percentile(times, 0.95),
    };
  });
}
