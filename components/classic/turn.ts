import * as pulumi from "@pulumi/pulumi";
import { TURN_ENV } from "../../functions/turn/settings";
import { type Account, bedrockArn } from "../iam";
import { type TurnCode, TurnFunction } from "../turn-function";

interface ClassicTurnArgs {
  code: TurnCode;
  account: pulumi.Output<Account>;
  agentId: pulumi.Input<string>;
  agentAliasId: pulumi.Input<string>;
  memory: boolean;
  dependsOn?: pulumi.Resource[];
}

/** A turn function that may call one alias of one Bedrock agent. */
export function createClassicTurn(
  name: string,
  args: ClassicTurnArgs,
  parent: pulumi.Resource,
): TurnFunction {
  const { account, agentId, agentAliasId } = args;
  const aliasArn = pulumi
    .output({ account, agentId, agentAliasId })
    .apply((known) => bedrockArn(known.account, `agent-alias/${known.agentId}/${known.agentAliasId}`));
  return new TurnFunction(
    `${name}-turn`,
    {
      runtime: "classic",
      options: { ...args.code, memory: args.memory },
      environment: { [TURN_ENV.agentId]: agentId, [TURN_ENV.aliasId]: agentAliasId },
      permissions: [{ actions: ["bedrock:InvokeAgent"], resources: [aliasArn] }],
      dependsOn: args.dependsOn,
    },
    { parent },
  );
}
