import { InvokeCommand, LambdaClient } from "@aws-sdk/client-lambda";
import { tryParseJson } from "../../bedrock/json";
import type { Invoke } from "../classic/lambda-call";
import { retryThrottles } from "../protocol/retry";

/** About 15 seconds in all: long enough for another turn to free a place in a small account. */
const THROTTLED_ATTEMPTS = 18;

/** Calls a function at most once. A kept connection could be found dead, and the call could not then be resent. */
export function lambdaInvoker(): Invoke {
  const agent = { keepAlive: false };
  const lambda = new LambdaClient({
    maxAttempts: 1,
    requestHandler: { httpAgent: agent, httpsAgent: agent },
  });
  return async (functionArn, event, abortSignal) => {
    const command = new InvokeCommand({ FunctionName: functionArn, Payload: JSON.stringify(event) });
    const send = () => lambda.send(command, { abortSignal });
    const { FunctionError, Payload } = await retryThrottles(send, THROTTLED_ATTEMPTS, abortSignal);
    const payload = Payload?.transformToString() ?? "";
    if (FunctionError) throw new Error(payload);
    return tryParseJson(payload);
  };
}
