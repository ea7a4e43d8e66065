import { randomUUID } from "node:crypto";
import type { Stage } from "../../bedrock/stages";
import type { Case } from "./cases/suite";
import { unmetExpectations } from "./unmet-expectations";
import type { Observed, ObservedOutcome, Target } from "./targets/target";

export interface Failure {
  /** Counted from 1. */
  turn: number;
  pattern?: string;
  message: string;
}

/** One model or tool call. */
export interface Cost {
  stage: Stage | "tools";
  inputTokens: number;
  outputTokens: number;
  ms: number;
}

/** One conversation of one case. It keeps no prompts, so that long evals stay small. */
export interface Run {
  failures: Failure[];
  outcomes: ObservedOutcome[];
  costs: Cost[];
  ms: number;
}

export interface CaseRuns {
  case: Case;
  runs: Run[];
}

export interface RunOptions {
  repeat: number;
  concurrency: number;
  onRun?: (one: Case, run: Run) => void;
}

export async function runCases(
  cases: readonly Case[],
  target: Target,
  options: RunOptions,
): Promise<CaseRuns[]> {
  const results = cases.map((one): CaseRuns => ({ case: one, runs: [] }));
  // The workers share one generator, so the first to throw closes it for all.
  const queue = (function* () {
    for (let round = 0; round < options.repeat; round++) yield* results;
  })();
  const work = async () => {
    for (const result of queue) {
      const run = await runCase(result.case, target);
      result.runs.push(run);
      options.onRun?.(result.case, run);
    }
  };
  await Promise.all(Array.from({ length: options.concurrency }, work));
  return results;
}

async function runCase({ caller, now, timeZone, turns }: Case, target: Target): Promise<Run> {
  const run: Run = { failures: [], outcomes: [], costs: [], ms: 0 };
  const conversationId = randomUUID();
  // Cases may share a caller, and none may remember another.
  const request = { caller, conversationId, memoryScope: conversationId, now, timeZone };
  const started = performance.now();
  for (const [index, { say, expect }] of turns.entries()) {
    const turn = index + 1;
    const observed = await target.turn({ ...request, message: say });
    run.outcomes.push(observed.outcome);
    run.costs.push(...costsOf(observed));
    if (observed.outcome === "error") {
      // An error shows no pattern, and the turns after it would lack their history.
      run.failures.push({ turn, message: `The turn failed: ${observed.reasons.join(" ")}` });
      break;
    }
    for (const expectation of expect) {
      const { pattern } = expectation;
      run.failures.push(
        ...unmetExpectations(expectation, observed).map((message) => ({ turn, pattern, message })),
      );
    }
  }
  return { ...run, ms: performance.now() - started };
}

function costsOf({ timeline }: Observed): Cost[] {
  return timeline.steps.map((step) =>
    step.kind === "model"
      ? { stage: step.stage, inputTokens: step.inputTokens, outputTokens: step.outputTokens, ms: step.ms }
      : { stage: "tools", inputTokens: 0, outputTokens: 0, ms: step.ms },
  );
}
