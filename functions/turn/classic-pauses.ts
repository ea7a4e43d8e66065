import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { lambdaPorts } from "../classic/loop-ports";
import { answerWithControl } from "../classic/returned-control";
import { eraseSession } from "../loop/erase";
import type { Ports } from "../loop/ports";
import { createDynamoStore, STORE_CLIENT } from "../store/dynamo-store";
import { agentOfEnvironment, classicRuntime } from "./classic";
import { createTurnHandler, readDefinition, requiredEnv, type TurnHandler } from "./handler";
import { lambdaInvoker } from "./lambda-invoker";
import type { RunningTurn } from "./runtime";
import { type ClassicTurnOptions, TURN_ENV } from "./settings";

const leftToBedrock = () =>
  Promise.reject(new Error("On Classic, Bedrock calls the models and knowledge bases."));

/** The turn function of an agent on Bedrock Agents that has approvals or client tools. */
export function createPausingClassicTurnHandler(options: ClassicTurnOptions): TurnHandler {
  const { limits, clientTools } = options;
  const { invokeAgent, agentId, agentAliasId } = agentOfEnvironment(options);
  const definition = readDefinition();
  const identity = { name: definition.agentName, id: agentId, alias: agentAliasId, version: "DRAFT" };
  const store = createDynamoStore(new DynamoDBClient(STORE_CLIENT), requiredEnv(TURN_ENV.table));
  const ports: Ports = {
    ...lambdaPorts(lambdaInvoker(), definition, identity),
    store,
    model: leftToBedrock,
    retrieve: leftToBedrock,
    guardrail: leftToBedrock,
  };
  // No session of Bedrock's lasts a day.
  const loopFor = ({ emit, signal }: RunningTurn) => ({
    definition,
    ports,
    limits,
    historyDays: 1,
    clientTools,
    emit,
    signal,
  });
  const plain = classicRuntime(invokeAgent, limits);
  async function forget(input: { sessionId: string; memoryId?: string }) {
    await eraseSession(store, { memoryId: "", ...input }, false);
  }

  return createTurnHandler(
    {
      answer: (input, turn) => answerWithControl(invokeAgent, loopFor(turn), turn, input, turn.answers),
      endConversation: (input, turn) => forget(input).then(() => plain.endConversation(input, turn)),
      erase: (input, allMemory, turn) => forget(input).then(() => plain.erase(input, allMemory, turn)),
    },
    options,
  );
}
