import * as z from "zod";
import { type ActionGroup, PARAMETER_TYPES, toolsOf } from "../../bedrock/action-groups";
import { DRAFT_ALIAS_ID, type Definition } from "../../bedrock/definition";
import { tryParseJson } from "../../bedrock/json";
import { STAGES } from "../../bedrock/stages";
import { readYaml } from "../../bedrock/yaml";
import { firstIssue } from "../errors";
import { AWS_TYPES, ofType, type Resource } from "../resource";

/** A block that the provider takes as a list of at most one. */
const block = <T>(schema: z.ZodType<T>) =>
  z
    .array(schema)
    .optional()
    .transform((list) => list?.[0]);

const inference = z
  .object({
    temperature: z.number().optional(),
    topP: z.number().optional(),
    topK: z.number().optional(),
    maxLength: z.number().optional(),
    stopSequences: z.array(z.string()).optional(),
  })
  .transform(({ maxLength, ...rest }) => ({ ...rest, maximumLength: maxLength }));

const stage = z.object({
  promptType: z.enum(STAGES),
  promptState: z.enum(["ENABLED", "DISABLED"]).default("ENABLED"),
  promptCreationMode: z.string().optional(),
  parserMode: z.enum(["OVERRIDDEN", "DEFAULT"]).default("DEFAULT"),
  basePromptTemplate: z.string().default(""),
  inferenceConfigurations: block(inference),
});

const agentSchema = z.object({
  agentName: z.string(),
  foundationModel: z.string(),
  instruction: z.string().default(""),
  promptOverrideConfigurations: block(
    z.object({ overrideLambda: z.string().optional(), promptConfigurations: z.array(stage).default([]) }),
  ),
  guardrailConfigurations: block(z.object({ guardrailIdentifier: z.string(), guardrailVersion: z.string() })),
  memoryConfigurations: block(
    z.object({
      storageDays: z.number().default(30),
      sessionSummaryConfigurations: block(z.object({ maxRecentSessions: z.number() })),
    }),
  ),
});

const functionSchema = z.object({
  name: z.string(),
  description: z.string().default(""),
  parameters: z
    .array(
      z.object({
        mapBlockKey: z.string(),
        type: z.enum(PARAMETER_TYPES),
        description: z.string().optional(),
        required: z.boolean().default(false),
      }),
    )
    .default([])
    .transform((list) =>
      Object.fromEntries(list.map(({ mapBlockKey, ...parameter }) => [mapBlockKey, parameter])),
    ),
});

const groupSchema = z.object({
  actionGroupName: z.string(),
  description: z.string().optional(),
  parentActionGroupSignature: z.enum(["AMAZON.UserInput", "AMAZON.CodeInterpreter"]).optional(),
  actionGroupExecutor: z.object({ lambda: z.string().optional() }).optional(),
  functionSchema: z
    .object({ memberFunctions: z.object({ functions: z.array(functionSchema) }) })
    .transform(({ memberFunctions }) => memberFunctions)
    .optional(),
  apiSchema: z
    .object({ payload: z.string("expected the schema itself: one in S3 cannot be read").transform(asJson) })
    .optional(),
}) satisfies z.ZodType<ActionGroup>;

const knowledgeBaseSchema = z.object({ knowledgeBaseId: z.string(), description: z.string() });

const DEFAULT_RECENT_SESSIONS = 20;

/** Bedrock takes an OpenAPI document as JSON or as YAML. */
function asJson(payload: string): string {
  return tryParseJson(payload) === undefined ? JSON.stringify(readYaml(payload).value) : payload;
}

function read<T>(schema: z.ZodType<T>, { name, props }: Resource): T {
  const result = schema.safeParse(props);
  if (!result.success) throw new Error(`${name}: ${firstIssue(result.error)}`);
  return result.data;
}

function partsOf(resources: readonly Resource[], agent: Resource, type: string): Resource[] {
  return ofType(resources, type).filter(({ props }) => props.agentId === agent.outputs.agentId);
}

export function hasCodeInterpreter(resources: readonly Resource[], agent: Resource): boolean {
  return partsOf(resources, agent, AWS_TYPES.actionGroup).some(
    ({ props }) =>
      props.parentActionGroupSignature === "AMAZON.CodeInterpreter" && props.actionGroupState !== "DISABLED",
  );
}

/** The version behind an alias, or undefined when the agent has no such alias. */
export function versionBehind(resources: readonly Resource[], agent: Resource, aliasId: string) {
  if (aliasId === DRAFT_ALIAS_ID) return { name: "DRAFT", isPinned: false };
  const alias = partsOf(resources, agent, AWS_TYPES.agentAlias).find(
    ({ outputs }) => outputs.agentAliasId === aliasId,
  );
  return alias && { name: "1", isPinned: alias.props.routingConfigurations !== undefined };
}

/** The agent that Classic's resources describe. It throws when that is more than the loop can run. */
export function definitionOf(resources: readonly Resource[], agent: Resource): Definition {
  const {
    promptOverrideConfigurations: overrides,
    guardrailConfigurations,
    memoryConfigurations: memory,
    ...basics
  } = read(agentSchema, agent);
  const promptConfigurations = (overrides?.promptConfigurations ?? [])
    .filter(({ promptCreationMode }) => promptCreationMode === "OVERRIDDEN")
    .map(({ inferenceConfigurations = {}, ...rest }) => ({
      ...rest,
      promptCreationMode: "OVERRIDDEN" as const,
      inferenceConfiguration: inferenceConfigurations,
    }));
  if (!promptConfigurations.some(({ promptType }) => promptType === "ORCHESTRATION")) {
    throw new Error("its ORCHESTRATION prompt is AWS's default, which only AWS has");
  }
  const enabled = (type: string, state: string) =>
    partsOf(resources, agent, type).filter(({ props }) => props[state] !== "DISABLED");
  const groups = enabled(AWS_TYPES.actionGroup, "actionGroupState").map((group) => read(groupSchema, group));
  const knowledgeBases = enabled(AWS_TYPES.knowledgeBaseAssociation, "knowledgeBaseState").map(
    (association) => read(knowledgeBaseSchema, association),
  );
  return {
    ...basics,
    promptOverrideConfiguration: {
      overrideLambda: overrides?.overrideLambda || undefined,
      promptConfigurations,
    },
    tools: toolsOf(groups, knowledgeBases),
    knowledgeBases,
    guardrailConfiguration: guardrailConfigurations,
    memoryConfiguration: memory && {
      storageDays: memory.storageDays,
      maxRecentSessions: memory.sessionSummaryConfigurations?.maxRecentSessions ?? DEFAULT_RECENT_SESSIONS,
    },
  };
}
