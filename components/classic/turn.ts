import * as pulumi from "@pulumi/pulumi";
import { TURN_ENV } from "../../functions/turn/settings";
import { type Account, bedrockArn } from "../iam";
import { type TurnCode, TurnFunction } from "../turn-function";
import type { Pausing } from "./pauses";

interface ClassicTurnArgs {
  code: TurnCode;
  account: pulumi.Output<Account>;
  agentId: pulumi.Input<string>;
  agentAliasId: pulumi.Input<string>;
  memory: boolean;
  pausing?: Pausing;
  dependsOn?: pulumi.Resource[];
}

/** A turn function that may call one alias of one Bedrock agent. */
export function createClassicTurn(
  name: string,
  args: ClassicTurnArgs,
  parent: pulumi.Resource,
): TurnFunction {
  const { account, agentId, agentAliasId, pausing } = args;
  const aliasArn = pulumi
    .output({ account, agentId, agentAliasId })
    .apply((known) => bedrockArn(known.account, `agent-alias/${known.agentId}/${known.agentAliasId}`));
  return new TurnFunction(
    `${name}-turn`,
    {
      runtime: pausing ? "pausingClassic" : "classic",
      options: { ...args.code, limits: pausing?.limits ?? args.code.limits, memory: args.memory },
      files: pausing?.files,
      environment: { [TURN_ENV.agentId]: agentId, [TURN_ENV.aliasId]: agentAliasId, ...pausing?.environment },
      permissions: [
        { actions: ["bedrock:InvokeAgent"], resources: [aliasArn] },
        ...(pausing?.permissions ?? []),
      ],
      dependsOn: args.dependsOn,
    },
    { parent },
  );
}
