import * as z from "zod";
import type { Definition } from "../../../bedrock/definition";
import { parserClient } from "../../../functions/classic/parser-client";
import type { Contract } from "../../../functions/contract/contract";
import { DEFAULT_LIMITS } from "../../../functions/protocol/limits";
import { converseRuntime, type Services } from "../../../functions/turn/converse";
import type { ConverseTurnOptions } from "../../../functions/turn/settings";
import { runTurn } from "../../../functions/turn/turn";
import { FEATURES } from "../../support/features";

export const contract: Contract<any> = {
  schema: z.object({ message: z.string(), total: z.number() }),
  fallback: (message) => ({ message, total: 0 }),
};

export const REPLY = '{"message":"Sent","total":3}';

export const REQUEST = { caller: { id: "ann", claims: {} }, conversationId: "c1", message: "Hello" };

export function turnOptions({ limits = {}, ...changes }: any = {}): ConverseTurnOptions {
  return {
    agentName: "shop",
    logText: false,
    formatterRetry: false,
    historyDays: 30,
    features: FEATURES,
    createParser: parserClient,
    contract,
    ...changes,
    limits: { ...DEFAULT_LIMITS, ...limits },
  };
}

export async function turn(
  definition: Definition,
  ports: Services,
  request: object = {},
  changes: object = {},
  onEvent?: (event: any) => void,
): Promise<any> {
  const options = turnOptions(changes);
  return runTurn({ ...REQUEST, ...request }, converseRuntime(definition, ports, options), options, {
    onEvent,
  });
}
