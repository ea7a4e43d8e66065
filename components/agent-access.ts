import * as pulumi from "@pulumi/pulumi";
import { fingerprint } from "./fingerprint";
import { bedrockArn, grant, type Permission, type Role } from "./iam";
import { mayInvoke } from "./lambda";
import { modelPermissions } from "./model-access";
import { resourceName } from "./names";
import type { AgentPlan } from "./plan";
import type { Runtime } from "./staged-agent-args";

interface AccessArgs {
  plan: AgentPlan;
  runtime: Runtime;
  role: Role;
  /** The functions that the role itself calls. */
  functionArns: pulumi.Output<string>[];
}

/** Lets the role that runs the stages reach their models, guardrail, knowledge bases and functions. */
export function grantAgentAccess(name: string, args: AccessArgs, parent: pulumi.Resource): pulumi.Resource[] {
  const { plan, runtime, role } = args;
  const stages = plan.stages.flatMap((stage) => [stage, ...(stage.fallbacks ?? [])]);
  const models = new Set([plan.args.model, ...stages.flatMap((stage) => stage.foundationModel ?? [])]);
  // One policy for each model, kept when the model changes: an older version still calls it.
  const policies = [...models].map((model) => {
    const policyName = `model-${fingerprint([plan.agentName, model], 12)}`;
    const permissions = plan.account.apply((account) => modelPermissions(model, runtime, account));
    return grant(
      `${name}-${policyName}`,
      { role, permissions, policyName },
      { parent, retainOnDelete: plan.alias !== undefined },
    );
  });
  const permissions = partPermissions(args);
  if (permissions.length === 0) return policies;
  return [...policies, grant(resourceName(`${name}-parts`), { role, permissions }, { parent })];
}

function partPermissions({ plan, runtime, functionArns }: AccessArgs): Permission[] {
  const knowledgeBases = plan.knowledgeBases.map(({ id }) =>
    pulumi
      .output({ id, account: plan.account })
      .apply((known) => bedrockArn(known.account, `knowledge-base/${known.id}`)),
  );
  const retrieve = ["bedrock:Retrieve", ...(runtime === "classic" ? ["bedrock:RetrieveAndGenerate"] : [])];
  return [
    ...(functionArns.length > 0 ? [mayInvoke(functionArns)] : []),
    ...(plan.guardrail ? [{ actions: ["bedrock:ApplyGuardrail"], resources: plan.guardrail.arns }] : []),
    ...(knowledgeBases.length > 0 ? [{ actions: retrieve, resources: knowledgeBases }] : []),
  ];
}
