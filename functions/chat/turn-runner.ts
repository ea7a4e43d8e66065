import { setTimeout as sleep } from "node:timers/promises";
import { TooManyRequestsException } from "@aws-sdk/client-lambda";
import type { OnEvent } from "../protocol/events";
import type { TurnRequest } from "../protocol/turn";
import { type InvocationEnd, invokeTurn, type StreamingLambda } from "../turn/invoke";
import { onceOnlyLambda } from "../turn/lambda-invoker";

interface Control {
  /** Stops the listening. */
  signal: AbortSignal;
  /** Whether a request that Lambda has throttled is still worth sending. */
  mayRetry: () => boolean;
}

/** Runs one request on the turn function. It never rejects. */
export type RunTurn = (turn: TurnRequest, onEvent: OnEvent, control: Control) => Promise<InvocationEnd>;

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 3_000;

export function turnRunner(functionArn: string): RunTurn {
  const lambda = onceOnlyLambda();
  return (turn, onEvent, control) => {
    const send: StreamingLambda["send"] = (command, options) =>
      untilAdmitted(() => lambda.send(command, options), control);
    return invokeTurn({ send }, functionArn, turn, { onEvent, abortSignal: control.signal });
  };
}

/** A function that Lambda throttled never ran, so this one failure is safe to retry. */
async function untilAdmitted<Result>(
  call: () => Promise<Result>,
  { signal, mayRetry }: Control,
): Promise<Result> {
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof TooManyRequestsException)) throw error;
      await sleep(pause * (0.5 + Math.random() / 2), undefined, { signal });
      if (!mayRetry()) throw error;
    }
  }
}
