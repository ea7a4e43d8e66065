import type { Writable } from "node:stream";
import { logEntry } from "./log";
import { publishMetrics } from "./metrics";
import type { TurnOptions } from "./options";
import type { TurnEnd, TurnEvent } from "../protocol/turn";
import { runTurn, type Source } from "./turn";

export type TurnHandler = (
  event: unknown,
  stream: Writable,
  context?: { awsRequestId?: string },
) => Promise<void>;

/** Lambda's Node.js runtime provides it. */
declare const awslambda: { streamifyResponse: (handler: TurnHandler) => TurnHandler };

/** The Lambda that both runtimes share. It streams a turn's events, one JSON text a line. */
export function createTurnHandler(source: Source, options: TurnOptions): TurnHandler {
  return awslambda.streamifyResponse(async (event, stream, context) => {
    const send = (each: TurnEvent | TurnEnd) => stream.write(`${JSON.stringify(each)}\n`);
    const record = await runTurn(event, source, options, (trace) => send({ type: "trace", trace }));
    send(record.end);
    try {
      // Not console.log: Lambda would put its own fields round the JSON.
      process.stdout.write(
        `${JSON.stringify({ ...logEntry(options, record), requestId: context?.awsRequestId })}\n`,
      );
      publishMetrics(options.agentName, record);
    } finally {
      // Last, as Lambda may freeze the function once the stream has ended.
      stream.end();
    }
  });
}

export function requiredEnv(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`The turn function needs the environment variable ${name}.`);
  return value;
}
