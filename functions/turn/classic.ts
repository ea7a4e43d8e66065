import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { BedrockAgentRuntimeClient } from "@aws-sdk/client-bedrock-agent-runtime";
import { type InvokeAgent, invokeAgentWith } from "../classic/invoke-agent";
import { StreamReader } from "../classic/stream-reader";
import { InvalidRequest } from "../protocol/failure";
import type { TurnLimits } from "../protocol/limits";
import { createTurnHandler, requiredEnv, type TurnHandler } from "./handler";
import type { Runtime } from "./runtime";
import { type ClassicTurnOptions, TURN_ENV } from "./settings";

/** The turn function of an agent on Bedrock Agents. */
export function createClassicTurnHandler(options: ClassicTurnOptions): TurnHandler {
  return createTurnHandler(classicRuntime(agentOfEnvironment(options).invokeAgent, options.limits), options);
}

export function agentOfEnvironment({ memory }: ClassicTurnOptions) {
  const ids = { agentId: requiredEnv(TURN_ENV.agentId), agentAliasId: requiredEnv(TURN_ENV.aliasId) };
  // A second attempt could run the agent's tools again.
  const client = new BedrockAgentRuntimeClient({ maxAttempts: 1 });
  return { ...ids, invokeAgent: invokeAgentWith(client, { ...ids, memory }) };
}

export function classicRuntime(invokeAgent: InvokeAgent, limits: TurnLimits): Runtime {
  const endConversation: Runtime["endConversation"] = async (input, { signal }) => {
    await finished(Readable.from(invokeAgent(input, signal)).resume());
  };
  return {
    async answer(input, turn) {
      if (turn.answers)
        throw new InvalidRequest("This agent has no tool that pauses, so nothing waits for an answer.");
      const ending = await new StreamReader(limits, turn).read(invokeAgent(input, turn.signal));
      if (ending.type === "returned")
        throw new Error("The agent returned control. Give each action group a Lambda.");
      return ending;
    },
    endConversation,
    // Bedrock holds the history and the memory. Ending the session is what makes it let go of the first.
    erase: (input, _, turn) => endConversation(input, turn),
  };
}
