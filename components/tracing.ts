import * as pulumi from "@pulumi/pulumi";
import { TOOL_ENV } from "../functions/tool/settings";
import { TURN_ENV } from "../functions/turn/settings";
import { ownModule } from "./bundle/from-module";
import { createSecrets, type SecretArg } from "./tools/secrets";

/** Sends each turn to an OpenTelemetry collector, as GenAI spans. */
export interface TracingArgs {
  /** Its OTLP/HTTP endpoint. `/v1/traces` is added to one with no path. Only a loopback address may use http. */
  url: pulumi.Input<string>;
  /** Sent with each request. Every value is kept in Secrets Manager, and read at run time. */
  headers?: Record<string, SecretArg>;
  /** Lets spans hold prompts, replies, and tools' arguments and results. @default false */
  text?: boolean;
}

/** What tracing adds to a turn function. Only the bundle that is given these options holds the exporter. */
export function createTracing(name: string, args: TracingArgs, parent: pulumi.Resource) {
  const { arns, versions, permissions } = createSecrets(`${name}-tracing`, args.headers ?? {}, parent);
  const hasHeaders = Object.keys(arns).length > 0;
  return {
    options: {
      exporter: ownModule("functions/turn/tracing/export", "traceExporter"),
      readSecrets: hasHeaders ? ownModule("functions/tool/secrets", "readSecrets") : undefined,
      text: args.text ?? false,
    },
    environment: {
      [TURN_ENV.tracingUrl]: args.url,
      ...(hasHeaders && { [TOOL_ENV.secrets]: pulumi.jsonStringify(arns) }),
    },
    permissions,
    dependsOn: versions,
  };
}
