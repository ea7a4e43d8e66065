import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { grantAgentAccess } from "../agent-access";
import { bedrockArn, createRole, existingRole, type Role } from "../iam";
import { resourceName } from "../names";
import type { AgentPlan } from "../plan";

type Overrides = aws.types.input.bedrock.AgentAgentPromptOverrideConfiguration;

export const DEFAULT_IDLE_SESSION_SECONDS = 3600;

export function createAgent(name: string, plan: AgentPlan, parent: pulumi.Resource): aws.bedrock.AgentAgent {
  const { args, guardrail, memory } = plan;
  const role = args.roleArn ? existingRole(args.roleArn) : createAgentRole(name, plan, parent);
  const functionArns = plan.parserArn ? [plan.parserArn] : [];
  const policies = grantAgentAccess(
    `${name}-agent`,
    { plan, runtime: "classic", role, functionArns },
    parent,
  );
  return new aws.bedrock.AgentAgent(
    name,
    {
      agentName: plan.agentName,
      description: args.description,
      agentResourceRoleArn: role.arn,
      foundationModel: args.model,
      instruction: args.instruction,
      idleSessionTtlInSeconds: args.idleSessionSeconds ?? DEFAULT_IDLE_SESSION_SECONDS,
      promptOverrideConfigurations: [overridesOf(plan)],
      guardrailConfigurations: guardrail && [guardrail.configuration],
      memoryConfigurations: memory && [
        {
          enabledMemoryTypes: ["SESSION_SUMMARY"],
          storageDays: memory.storageDays,
          sessionSummaryConfigurations: [{ maxRecentSessions: memory.maxRecentSessions }],
        },
      ],
      skipResourceInUseCheck: true,
    },
    { parent, dependsOn: policies, import: args.adopt?.agentId },
  );
}

function createAgentRole(name: string, { account }: AgentPlan, parent: pulumi.Resource): Role {
  const conditions = account.apply((known) => ({
    StringEquals: { "aws:SourceAccount": known.id },
    ArnLike: { "aws:SourceArn": bedrockArn(known, "agent/*") },
  }));
  return createRole(resourceName(`${name}-agent`), { service: "bedrock.amazonaws.com", conditions }, parent);
}

function overridesOf({ stages, parserArn }: AgentPlan): Overrides {
  const promptConfigurations = stages.map(
    ({ inferenceConfiguration, foundationModel, outputSchema, ...stage }) => {
      const { maximumLength, ...sampling } = inferenceConfiguration;
      return { ...stage, inferenceConfigurations: [{ ...sampling, maxLength: maximumLength }] };
    },
  );
  // The SDK types every field as required, though a parser is optional and some models refuse sampling settings.
  return { overrideLambda: parserArn, promptConfigurations } as Overrides;
}
