import { BedrockAgentRuntimeClient, RetrieveCommand } from "@aws-sdk/client-bedrock-agent-runtime";
import { ApplyGuardrailCommand, BedrockRuntimeClient } from "@aws-sdk/client-bedrock-runtime";
import type { RetrievedReference } from "../../bedrock/retrieval";
import type { Ports } from "../loop/ports";
import { bedrockModel } from "../model/bedrock";

/** The ports that Bedrock fills. None changes anything, so retrying is left to the SDK. */
export function bedrockPorts(): Pick<Ports, "model" | "retrieve" | "guardrail"> {
  const runtime = new BedrockRuntimeClient();
  const agentRuntime = new BedrockAgentRuntimeClient();
  return {
    model: bedrockModel(runtime),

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
