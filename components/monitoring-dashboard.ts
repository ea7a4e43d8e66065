import { DIMENSIONS, METRIC_NAMESPACE, METRICS, OUTCOME_METRICS } from "../functions/protocol/metric-names";

const PERIOD = 300;
const WIDTH = 8;
const HEIGHT = 6;

/** An agent's dashboard, as CloudWatch's JSON. */
export function dashboardBody(agentName: string, region: string): string {
  const line = (metric: string, stat: string) => [
    METRIC_NAMESPACE,
    metric,
    DIMENSIONS.agent,
    agentName,
    { stat },
  ];

  // Versions and the review hook's counts are not known in advance, so these lines are searched for.
  const search = (filter: string, stat: string, ...dimensions: string[]) => {
    const schema = [METRIC_NAMESPACE, DIMENSIONS.agent, ...dimensions].join(",");
    const terms = `{${schema}} ${DIMENSIONS.agent}="${agentName}" ${filter}`;
    return [{ expression: `SEARCH('${terms}', '${stat}', ${PERIOD})` }];
  };
  const named = (metric: string) => `MetricName="${metric}"`;
  const by = (dimension: string, metric: string, stat: string) => [search(named(metric), stat, dimension)];
  const ours = [...Object.values(METRICS), ...Object.values(OUTCOME_METRICS)];

  const { fallback, mended, refused } = OUTCOME_METRICS;
  const graphs = {
    Turns: [line(METRICS.turns, "Sum"), line(METRICS.failed, "Sum")],
    "Share of turns": [fallback, mended, refused].map((metric) => line(metric, "Average")),
    "Turn latency (ms)": [line(METRICS.latency, "p50"), line(METRICS.latency, "p95")],
    "Fallback rate by version": by(DIMENSIONS.version, fallback, "Average"),
    "Mend rate by version": by(DIMENSIONS.version, mended, "Average"),
    "Reprompts and tool calls per turn": [
      line(METRICS.reprompts, "Average"),
      line(METRICS.toolCalls, "Average"),
    ],
    "Dollars by stage": by(DIMENSIONS.stage, METRICS.cost, "Sum"),
    "Calls of unknown cost, by stage": by(DIMENSIONS.stage, METRICS.unpricedCalls, "Sum"),
    "Cached tokens": [line(METRICS.cacheReadTokens, "Sum"), line(METRICS.cacheWriteTokens, "Sum")],
    "Answers by model": by(DIMENSIONS.model, METRICS.modelAnswers, "Sum"),
    "Failed calls by model": by(DIMENSIONS.model, METRICS.modelFailures, "Sum"),
    "Input tokens by stage": by(DIMENSIONS.stage, METRICS.inputTokens, "Sum"),
    "Output tokens by stage": by(DIMENSIONS.stage, METRICS.outputTokens, "Sum"),
    "Model latency by stage (ms)": by(DIMENSIONS.stage, METRICS.latency, "Average"),
    "The review hook's counts": [search(ours.map((metric) => `NOT ${named(metric)}`).join(" "), "Sum")],
  };

  const widgets = Object.entries(graphs).map(([title, metrics]) => ({
    type: "metric",
    width: WIDTH,
    height: HEIGHT,
    properties: { title, region, view: "timeSeries", period: PERIOD, metrics },
  }));
  return JSON.stringify({ widgets });
}
