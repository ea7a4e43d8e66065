import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { splitFunctionArn } from "../lambda";
import { resourceName } from "../names";
import type { AgentPlan } from "../plan";

/** Lets this agent, and no other, invoke its parser and its tools. */
export function permitInvocations(
  name: string,
  { plan, agent }: { plan: AgentPlan; agent: aws.bedrock.AgentAgent },
  parent: pulumi.Resource,
): aws.lambda.Permission[] {
  const permit = (suffix: string, arn: pulumi.Output<string>) => {
    const { unqualified, qualifier } = arn.apply(splitFunctionArn);
    return new aws.lambda.Permission(
      resourceName(`${name}-${suffix}`),
      {
        action: "lambda:InvokeFunction",
        function: unqualified,
        qualifier,
        principal: "bedrock.amazonaws.com",
        sourceAccount: plan.account.id,
        sourceArn: agent.agentArn,
      },
      // Each Lambda version has its own grant, and an older agent version still calls the older one.
      { parent, retainOnDelete: plan.alias !== undefined },
    );
  };
  return [
    ...(plan.parserArn ? [permit("parser", plan.parserArn)] : []),
    ...plan.actionGroups.flatMap(({ actionGroupName, actionGroupExecutor }) =>
      actionGroupExecutor?.lambda ? [permit(`tool-${actionGroupName}`, actionGroupExecutor.lambda)] : [],
    ),
  ];
}
