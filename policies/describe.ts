import { isRecord } from "../bedrock/json";
import {
  UNKNOWN,
  type AgentContext,
  type AgentDescription,
  type InferenceDescription,
  type Maybe,
  type StageDescription,
  type Unknown,
} from "./description";

type Fields = Record<string, unknown>;

/**
 * Narrows an agent in the API's shape, with `UNKNOWN` at any depth, to a description. It never throws,
 * and keeps list positions, so the path of a finding also leads through `agent`.
 */
export function describeAgent(agent: unknown, context: AgentContext): AgentDescription {
  const fields = isRecord(agent) ? agent : {};
  return {
    ...context,
    foundationModel: text(fields.foundationModel),
    instruction: text(fields.instruction),
    promptOverrideConfiguration: block(fields.promptOverrideConfiguration, (override) => ({
      overrideLambda: text(override.overrideLambda),
      promptConfigurations: list(override.promptConfigurations, (stage) => block(stage, describeStage)),
    })),
    memoryConfiguration: block(fields.memoryConfiguration, ({ enabledMemoryTypes: types }) => ({
      enabled: !Array.isArray(types) || types.length > 0,
    })),
    knowledgeBases: list(fields.knowledgeBases, (entry) =>
      block(entry, (base) => ({ knowledgeBaseState: keyword(base.knowledgeBaseState) })),
    ),
    actionGroups: list(fields.actionGroups, (entry) =>
      block(entry, (group) => ({
        parentActionGroupSignature: text(group.parentActionGroupSignature),
        actionGroupState: keyword(group.actionGroupState),
      })),
    ),
  };
}

function describeStage(stage: Fields): StageDescription {
  return {
    promptType: keyword(stage.promptType),
    promptState: keyword(stage.promptState),
    promptCreationMode: keyword(stage.promptCreationMode),
    parserMode: keyword(stage.parserMode),
    parsesInProcess: stage.parsesInProcess === true,
    basePromptTemplate: text(stage.basePromptTemplate),
    inferenceConfiguration: block(stage.inferenceConfiguration, describeInference),
    foundationModel: text(stage.foundationModel),
  };
}

function describeInference(settings: Fields): InferenceDescription {
  return {
    temperature: number(settings.temperature),
    topP: number(settings.topP),
    topK: number(settings.topK),
    maximumLength: number(settings.maximumLength),
    stopSequences: list(settings.stopSequences, text),
  };
}

/** A scalar as text. Anything else that is there, such as an intrinsic function, is unknown. */
export function text(value: unknown): Maybe<string> {
  if (value === undefined || value === null) return undefined;
  if (typeof value === "string") return value;
  return typeof value === "number" || typeof value === "boolean" ? String(value) : UNKNOWN;
}

function keyword(value: unknown): Maybe<string> {
  const word = text(value);
  return typeof word === "string" ? word.trim().toUpperCase() || undefined : word;
}

/** CloudFormation and Terraform both take a number in quotes. */
function number(value: unknown): Maybe<number> {
  const digits = text(value);
  if (typeof digits !== "string") return digits;
  return digits.trim() === "" ? undefined : Number(digits);
}

/** An object, which Terraform's provider wraps in a list of one. */
function block<T>(value: unknown, describe: (fields: Fields) => T): Maybe<T> {
  const only: unknown = Array.isArray(value) ? value[0] : value;
  if (only === undefined || only === null) return undefined;
  return isRecord(only) ? describe(only) : UNKNOWN;
}

function list<T>(value: unknown, describe: (item: unknown) => T): T[] | Unknown | undefined {
  if (value === undefined || value === null) return undefined;
  if (value === UNKNOWN) return UNKNOWN;
  return Array.isArray(value) ? Array.from(value, describe) : [describe(value)];
}
