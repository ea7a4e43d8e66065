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
import type { Ports } from "./ports";

interface ClientConfig {
  region?: string;
  endpoint?: string;
  credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
}

/** The ports that AWS's services fill. Retrying is left to the SDK. */
export function awsPorts(config: ClientConfig = {}): Omit<Ports, "store"> {
  const runtime = new BedrockRuntimeClient(config);
  const agentRuntime = new BedrockAgentRuntimeClient(config);
  const lambda = new LambdaClient(config);
  return {
    async model(request, abortSignal) {
      const command = new ConverseCommand(request as ConverseCommandInput);
      const { output, stopReason, usage } = await runtime.send(command, { abortSignal });
      return { output, stopReason, usage } as ConverseResponse;
    },

    async invoke(functionArn, event, abortSignal) {
      const command = new InvokeCommand({ FunctionName: functionArn, Payload: JSON.stringify(event) });
      const { FunctionError, Payload } = await lambda.send(command, { abortSignal });
      const payload = Payload?.transformToString() ?? "";
      if (FunctionError) throw new Error(payload);
      return tryParseJson(payload);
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
