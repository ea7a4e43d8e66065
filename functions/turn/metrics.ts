import { Metrics, MetricUnit } from "@aws-lambda-powertools/metrics";
import { DIMENSIONS, METRIC_NAMESPACE, METRICS, OUTCOME_METRICS } from "../protocol/metric-names";
import type { ModelStep } from "../protocol/timeline";
import type { TurnRecord } from "./turn";
import { isFailure } from "./turn-error";

/** CloudWatch bills each name as a metric, so a hook that makes names up must not add them without end. */
const MAX_COUNTS = 20;

const RESERVED = new Set<string>([METRICS, OUTCOME_METRICS, DIMENSIONS].flatMap(Object.values<string>));

/** Writes a turn's measures to the log, in CloudWatch's embedded metric format. */
export function publishMetrics(agentName: string, record: TurnRecord): void {
  // The sender's mistake is not a failure of the agent.
  if (!record.request) return;
  const version = record.timeline.agentVersion ?? "unknown";
  const publish = (values: Record<string, number>, defaultDimensions: Record<string, string> = {}) => {
    const metrics = new Metrics({ namespace: METRIC_NAMESPACE, serviceName: agentName, defaultDimensions });
    metrics.addDimensions({}).addDimensions({ [DIMENSIONS.version]: version });
    for (const [name, value] of Object.entries(values)) {
      metrics.addMetric(name, name === METRICS.latency ? MetricUnit.Milliseconds : MetricUnit.Count, value);
    }
    metrics.publishStoredMetrics();
  };

  const spent = [
    ...record.timeline.steps.filter((step) => step.kind === "model"),
    ...record.timeline.summaries,
  ];
  const { request, end, timeline } = record;
  // A turn that pauses is counted once, when it ends.
  const isTurn =
    (request.message ?? request.answers) !== undefined && (end.type === "reply" || isFailure(end));
  const work = {
    [METRICS.reprompts]: timeline.reprompts,
    [METRICS.toolCalls]: timeline.steps.filter(({ kind }) => kind !== "model").length,
  };
  publish({ ...tokens(spent), ...(end.type !== "ended" && work), ...(isTurn && turnMeasures(record)) });
  for (const stage of new Set(spent.map((each) => each.stage))) {
    const calls = spent.filter((each) => each.stage === stage);
    publish({ ...tokens(calls), [METRICS.latency]: total(calls, "ms") }, { [DIMENSIONS.stage]: stage });
  }
}

function turnMeasures({ end, ms }: TurnRecord): Record<string, number> {
  const reply = end.type === "reply" ? end : undefined;
  const counts = Object.entries(reply?.counts ?? {}).filter(
    ([name]) => /^[a-z][\w.-]{0,254}$/i.test(name) && !RESERVED.has(name),
  );
  const outcomes = Object.entries(OUTCOME_METRICS).map(
    ([outcome, name]) => [name, Number(outcome === reply?.outcome)] as const,
  );
  return {
    ...Object.fromEntries([...counts.slice(0, MAX_COUNTS), ...outcomes]),
    [METRICS.turns]: 1,
    [METRICS.failed]: Number(isFailure(end)),
    [METRICS.latency]: ms,
  };
}

function tokens(calls: readonly ModelStep[]): Record<string, number> {
  return {
    [METRICS.inputTokens]: total(calls, "inputTokens"),
    [METRICS.outputTokens]: total(calls, "outputTokens"),
  };
}

function total(calls: readonly ModelStep[], field: "inputTokens" | "outputTokens" | "ms"): number {
  return calls.reduce((sum, call) => sum + call[field], 0);
}
