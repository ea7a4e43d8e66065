import { UNKNOWN } from "../../../policies/description";
import { orchestration, PARSER_ARN, post, request } from "../agents";

export const AGENT_ARN = "arn:aws:bedrock:us-east-1:123456789012:agent/AGENT12345";

export const urnOf = (name: string) => `urn:pulumi:dev::shop::any::${name}`;

/** `from` names, for each input, the resources that it is computed from. */
export function resource(
  type: string,
  name: string,
  props: any,
  from: Record<string, string[]> = {},
  outputs = {},
) {
  const propertyDependencies = Object.fromEntries(
    Object.entries(from).map(([input, names]) => [input, names.map(urnOf)]),
  );
  return {
    urn: urnOf(name),
    type,
    name,
    props,
    outputs: { ...props, ...outputs },
    dependencies: [],
    propertyDependencies,
  };
}

export const parsedStages = (formatter = {}) => [
  orchestration(),
  post({ parserMode: "OVERRIDDEN", ...formatter }),
];

// Unless a test gives values, each of these is as a first preview shows it.

export const parser = (outputs = {}, name = "parser") =>
  resource("aws:lambda/function:Function", name, {}, {}, { arn: UNKNOWN, name: UNKNOWN, ...outputs });

export const deployedParser = parser({ arn: PARSER_ARN, name: "parser" });

export function awsAgent({
  overrideLambda = UNKNOWN,
  from = ["parser"],
  formatter = {},
  name = "support",
  outputs = {},
}: any = {}) {
  const promptOverrideConfigurations = [{ overrideLambda, promptConfigurations: parsedStages(formatter) }];
  return resource(
    "aws:bedrock/agentAgent:AgentAgent",
    name,
    {
      foundationModel: "amazon.nova-lite-v1:0",
      instruction: request([]).instruction,
      promptOverrideConfigurations,
    },
    { promptOverrideConfigurations: from },
    outputs,
  );
}

export const GRANT = { principal: "bedrock.amazonaws.com", action: "lambda:InvokeFunction" };

export const permission = (props = {}, from = {}) =>
  resource(
    "aws:lambda/permission:Permission",
    "permission",
    { ...GRANT, function: UNKNOWN, sourceArn: UNKNOWN, ...props },
    { function: ["parser"], sourceArn: ["support"], ...from },
  );

export const alias = (props = {}, from = {}, outputs = {}) =>
  resource(
    "aws:bedrock/agentAgentAlias:AgentAgentAlias",
    "live",
    { agentId: UNKNOWN, agentAliasName: "live", ...props },
    { agentId: ["support"], ...from },
    outputs,
  );
