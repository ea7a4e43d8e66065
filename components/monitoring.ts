import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { DIMENSIONS, METRIC_NAMESPACE, METRICS, OUTCOME_METRICS } from "../functions/protocol/metric-names";
import { dashboardBody } from "./monitoring-dashboard";
import { accountWideName } from "./names";

/** A CloudWatch dashboard, three alarms on the turns' metrics, and one for each of the agent's Lambdas. */
export interface MonitoringArgs {
  /** Alarms above this share of an hour's turns, once that hour has 10. Refusals do not count. @default 5 */
  fallbackPercent?: pulumi.Input<number>;
  /** Alarms at this many failed turns, or errors and throttles of one Lambda, in five minutes. @default 5 */
  failedTurns?: pulumi.Input<number>;
  /** Alarms above this many input and output tokens in an hour. @default 5000000 */
  tokensPerHour?: pulumi.Input<number>;
  /** ARNs, such as an SNS topic's, that are told when an alarm goes off. */
  alarmActions?: pulumi.Input<pulumi.Input<string>[]>;
}

interface HasFunction {
  function: aws.lambda.Function;
}

interface WatchedAgent extends pulumi.Resource {
  turn: HasFunction;
  parser?: HasFunction;
  tools?: Record<string, HasFunction>;
}

const FIVE_MINUTES = 300;
const HOUR = 3600;

/** With fewer, a single fallback would be a high rate. */
const MIN_TURNS_FOR_A_RATE = 10;

interface Alarm {
  description: string;
  /** Metric math over the keys of `sums`. */
  expression: string;
  sums: Record<string, string>;
  /** Whose metrics they are. @default the agent's */
  source?: { namespace: string; dimensions: Record<string, pulumi.Input<string>> };
  period: number;
  comparisonOperator: "GreaterThanThreshold" | "GreaterThanOrEqualToThreshold";
  threshold: pulumi.Input<number>;
}

export function createMonitoring(
  name: string,
  args: MonitoringArgs & { agentName: pulumi.Input<string> },
  parent: WatchedAgent,
): void {
  const ours = { namespace: METRIC_NAMESPACE, dimensions: { [DIMENSIONS.agent]: args.agentName } };
  const createAlarm = (suffix: string, alarm: Alarm) => {
    const { description, expression, sums, source = ours, period, ...condition } = alarm;
    const inputs = Object.entries(sums).map(([id, metricName]) => ({
      id,
      metric: { ...source, metricName, period, stat: "Sum" },
    }));
    new aws.cloudwatch.MetricAlarm(
      `${name}-${suffix}`,
      {
        ...condition,
        alarmDescription: description,
        metricQueries: [{ id: "watched", expression, label: suffix, returnData: true }, ...inputs],
        evaluationPeriods: 1,
        treatMissingData: "notBreaching",
        alarmActions: args.alarmActions,
      },
      { parent },
    );
  };

  const failures = args.failedTurns ?? 5;
  createAlarm("fallbacks", {
    description: "Too many replies are fallbacks. The turn function's log gives the reasons for each.",
    expression: `IF(turns >= ${MIN_TURNS_FOR_A_RATE}, 100 * fallbacks / turns, 0)`,
    sums: { turns: METRICS.turns, fallbacks: OUTCOME_METRICS.fallback },
    period: HOUR,
    comparisonOperator: "GreaterThanThreshold",
    threshold: args.fallbackPercent ?? 5,
  });
  createAlarm("failed-turns", {
    description: "Turns are ending with no reply. The turn function's log names each error.",
    expression: "FILL(failed, 0)",
    sums: { failed: METRICS.failed },
    period: FIVE_MINUTES,
    comparisonOperator: "GreaterThanOrEqualToThreshold",
    threshold: failures,
  });
  createAlarm("tokens", {
    description: "Token use is high. The dashboard shows which stage spends them.",
    expression: "tokensIn + tokensOut",
    sums: { tokensIn: METRICS.inputTokens, tokensOut: METRICS.outputTokens },
    period: HOUR,
    comparisonOperator: "GreaterThanThreshold",
    threshold: args.tokensPerHour ?? 5_000_000,
  });

  // A function that is throttled, killed or unable to start publishes none of our metrics.
  // Each has its own alarm, since one alarm may read at most ten metrics.
  for (const [part, fn] of functionsOf(parent)) {
    createAlarm(`${part}-lambda`, {
      description: "A Lambda is crashing or being throttled. Its log and its Throttles metric say which.",
      expression: "FILL(errors, 0) + FILL(throttles, 0)",
      sums: { errors: "Errors", throttles: "Throttles" },
      source: { namespace: "AWS/Lambda", dimensions: { FunctionName: fn.name } },
      period: FIVE_MINUTES,
      comparisonOperator: "GreaterThanOrEqualToThreshold",
      threshold: failures,
    });
  }

  const { region } = aws.getRegionOutput({}, { parent });
  new aws.cloudwatch.Dashboard(
    name,
    {
      dashboardName: accountWideName(name),
      dashboardBody: pulumi.all([args.agentName, region]).apply((known) => dashboardBody(...known)),
    },
    { parent },
  );
}

function functionsOf({ turn, parser, tools = {} }: WatchedAgent): Map<string, aws.lambda.Function> {
  const functions = new Map([["turn", turn.function]]);
  if (parser) functions.set("parser", parser.function);
  for (const [name, tool] of Object.entries(tools)) functions.set(`tool-${name}`, tool.function);
  return functions;
}
