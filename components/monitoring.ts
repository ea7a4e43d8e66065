import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { DIMENSIONS, METRIC_NAMESPACE, METRICS, OUTCOME_METRICS } from "../functions/protocol/metric-names";
import { dashboardBody } from "./monitoring-dashboard";
import { accountWideName } from "./names";

/** A CloudWatch dashboard and three alarms over the metrics that the turn function always publishes. */
export interface MonitoringArgs {
  /** Alarms above this share of an hour's turns, once that hour has 10. Refusals do not count. @default 5 */
  fallbackPercent?: pulumi.Input<number>;
  /** Alarms at this many failed turns in five minutes. @default 5 */
  failedTurns?: pulumi.Input<number>;
  /** Alarms above this many input and output tokens in an hour. @default 5000000 */
  tokensPerHour?: pulumi.Input<number>;
  /** ARNs, such as an SNS topic's, that are told when an alarm goes off. */
  alarmActions?: pulumi.Input<pulumi.Input<string>[]>;
}

export interface Monitoring {
  dashboard: aws.cloudwatch.Dashboard;
  alarms: Record<"fallbacks" | "failedTurns" | "tokens", aws.cloudwatch.MetricAlarm>;
}

const HOUR = 3600;

/** With fewer, a single fallback would be a high rate. */
const MIN_TURNS_FOR_A_RATE = 10;

interface Alarm {
  description: string;
  /** Metric math over the keys of `sums`. */
  expression: string;
  sums: Record<string, string>;
  period: number;
  comparisonOperator: "GreaterThanThreshold" | "GreaterThanOrEqualToThreshold";
  threshold: pulumi.Input<number>;
}

export function createMonitoring(
  name: string,
  args: MonitoringArgs & { agentName: pulumi.Input<string> },
  parent: pulumi.Resource,
): Monitoring {
  const createAlarm = (suffix: string, { description, expression, sums, period, ...condition }: Alarm) => {
    const dimensions = { [DIMENSIONS.agent]: args.agentName };
    const inputs = Object.entries(sums).map(([id, metricName]) => ({
      id,
      metric: { namespace: METRIC_NAMESPACE, metricName, dimensions, period, stat: "Sum" },
    }));
    return new aws.cloudwatch.MetricAlarm(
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

  const alarms = {
    fallbacks: createAlarm("fallbacks", {
      description: "Too many replies are fallbacks. The turn function's log gives the reasons for each.",
      expression: `IF(turns >= ${MIN_TURNS_FOR_A_RATE}, 100 * fallbacks / turns, 0)`,
      sums: { turns: METRICS.turns, fallbacks: OUTCOME_METRICS.fallback },
      period: HOUR,
      comparisonOperator: "GreaterThanThreshold",
      threshold: args.fallbackPercent ?? 5,
    }),
    failedTurns: createAlarm("failed-turns", {
      description: "Turns are ending with no reply. The turn function's log names each error.",
      expression: "FILL(failed, 0)",
      sums: { failed: METRICS.failed },
      period: 300,
      comparisonOperator: "GreaterThanOrEqualToThreshold",
      threshold: args.failedTurns ?? 5,
    }),
    tokens: createAlarm("tokens", {
      description: "Token use is high. The dashboard shows which stage spends them.",
      expression: "tokensIn + tokensOut",
      sums: { tokensIn: METRICS.inputTokens, tokensOut: METRICS.outputTokens },
      period: HOUR,
      comparisonOperator: "GreaterThanThreshold",
      threshold: args.tokensPerHour ?? 5_000_000,
    }),
  };

  const { region } = aws.getRegionOutput({}, { parent });
  const dashboard = new aws.cloudwatch.Dashboard(
    name,
    {
      dashboardName: accountWideName(name),
      dashboardBody: pulumi.all([args.agentName, region]).apply((known) => dashboardBody(...known)),
    },
    { parent },
  );
  return { dashboard, alarms };
}
