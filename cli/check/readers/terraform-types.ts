import type { ResourceKind } from "../resource";

/** The resource types of the `aws` and `awscc` providers that bear on a rule. */
export const TERRAFORM_KINDS = new Map<string | undefined, ResourceKind>([
  ["aws_bedrockagent_agent", "agent"],
  ["awscc_bedrock_agent", "agent"],
  ["aws_bedrockagent_agent_alias", "agentAlias"],
  ["awscc_bedrock_agent_alias", "agentAlias"],
  ["aws_bedrockagent_agent_action_group", "actionGroup"],
  ["aws_bedrockagent_agent_knowledge_base_association", "knowledgeBaseAssociation"],
  ["aws_bedrockagent_agent_collaborator", "collaborator"],
  ["aws_lambda_function", "function"],
  ["awscc_lambda_function", "function"],
  ["aws_lambda_alias", "functionAlias"],
  ["awscc_lambda_alias", "functionAlias"],
  ["awscc_lambda_version", "functionAlias"],
  ["aws_lambda_permission", "permission"],
  ["awscc_lambda_permission", "permission"],
]);

export function isTerraformFile(file: string): boolean {
  return /\.tf(\.json)?$/i.test(file);
}
