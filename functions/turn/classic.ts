import { BedrockAgentRuntimeClient } from "@aws-sdk/client-bedrock-agent-runtime";
import { type InvokeAgent, invokeAgentWith } from "../classic/invoke-agent";
import { StreamReader } from "../classic/stream-reader";
import type { TurnLimits } from "../protocol/limits";
import { createTurnHandler, requiredEnv, type TurnHandler } from "./handler";
import type { Runtime } from "./runtime";
import { type ClassicTurnOptions, TURN_ENV } from "./settings";

/** The turn function of an agent on Bedrock Agents. */
export function createClassicTurnHandler(options: ClassicTurnOptions): TurnHandler {
  const agent = {
    agentId: requiredEnv(TURN_ENV.agentId),
    agentAliasId: requiredEnv(TURN_ENV.aliasId),
    memory: options.memory,
  };
  // A second attempt could run the agent's tools again.
  const client = new BedrockAgentRuntimeClient({ maxAttempts: 1 });
  return createTurnHandler(classicRuntime(invokeAgentWith(client, agent), options.limits), options);
}

export function classicRuntime(invokeAgent: InvokeAgent, limits: TurnLimits): Runtime {
  const endConversation: Runtime["endConversation"] = async (input, { signal }) => {
    for await (const acknowledgement of invokeAgent(input, signal)) void acknowledgement;
  };
  return {
    answer: (input, turn) => new StreamReader(limits, turn).read(invokeAgent(input, turn.signal)),
    endConversation,
    // Bedrock holds the history and the memory. Ending the session is what makes it let go of the first.
    erase: (input, _, turn) => endConversation(input, turn),
  };
}
