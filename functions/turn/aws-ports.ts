import { BedrockAgentRuntimeClient, RetrieveCommand } from "@aws-sdk/client-bedrock-agent-runtime";
import {
  ApplyGuardrailCommand,
  BedrockRuntimeClient,
  ConverseCommand,
  type ConverseCommandInput,
} from "@aws-sdk/client-bedrock-runtime";
import { InvokeCommand, LambdaClient } from "@aws-sdk/client-lambda";
import type { ConverseResponse } from "../../bedrock/converse";
import { tryParseJson } from "../../bedrock/json";
import type { RetrievedReference } from "../../bedrock/retrieval";
import type { Invoke } from "../classic/lambda-call";
import type { Ports } from "../loop/ports";
import { retryThrottles } from "../protocol/retry";

/** The ports that Bedrock fills. None changes anything, so retrying is left to the SDK. */
export function bedrockPorts(): Pick<Ports, "model" | "retrieve" | "guardrail"> {
  const runtime = new BedrockRuntimeClient();
  const agentRuntime = new BedrockAgentRuntimeClient();
  return {
    async model(request, abortSignal) {
      const command = new ConverseCommand(request as ConverseCommandInput);
      const { output, stopReason, usage } = await runtime.send(command, { abortSignal });
      return { output, stopReason, usage } as ConverseResponse;
    },

    async retrieve(knowledgeBaseId, text, abortSignal) {
      const command = new RetrieveCommand({ knowledgeBaseId, retrievalQuery: { text } });
      const { retrievalResults = [] } = await agentRuntime.send(command, { abortSignal });
      return retrievalResults.map(
        ({ content, location, metadata }) => ({ content, location, metadata }) as RetrievedReference,
      );
    },

    guardrail({ text, ...check }, abortSignal) {
      const command = new ApplyGuardrailCommand({ ...check, content: [{ text: { text } }] });
      return runtime.send(command, { abortSignal });
    },
  };
}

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
