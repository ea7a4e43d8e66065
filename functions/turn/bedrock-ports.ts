import { ApplyGuardrailCommand, BedrockRuntimeClient } from "@aws-sdk/client-bedrock-runtime";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import type { Ports } from "../loop/ports";
import { bedrockModel } from "../model/bedrock";

const noKnowledgeBase: Ports["retrieve"] = () =>
  Promise.reject(new Error("The agent has no knowledge base."));

/** The ports that Bedrock fills. None changes anything, so retrying is left to the SDK. */
export function bedrockPorts(retrieve = noKnowledgeBase): Pick<Ports, "model" | "retrieve" | "guardrail"> {
  // Left to itself this client opens a connection for every call, and each handshake delays the first word.
  const agent = { keepAlive: true, maxSockets: Infinity };
  const runtime = new BedrockRuntimeClient({
    requestHandler: new NodeHttpHandler({ httpAgent: agent, httpsAgent: agent }),
  });
  return {
    model: bedrockModel(runtime),
    retrieve,
    guardrail({ text, ...check }, abortSignal) {
      const command = new ApplyGuardrailCommand({ ...check, content: [{ text: { text } }] });
      return runtime.send(command, { abortSignal });
    },
  };
}
