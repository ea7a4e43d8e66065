import type { PromptConfiguration } from "./prompt-configuration";

/**
 * An agent as plain data, in the shape of a CreateAgent request with its action groups inline.
 * The loop runs one, whether it was read from Classic's resources or shipped in the turn's archive.
 */
export interface Definition {
  agentName: string;
  foundationModel: string;
  instruction: string;
  promptOverrideConfiguration: { overrideLambda?: string; promptConfigurations: PromptConfiguration[] };
  actionGroups: ActionGroup[];
  knowledgeBases: KnowledgeBase[];
  guardrailConfiguration?: { guardrailIdentifier: string; guardrailVersion: string };
  memoryConfiguration?: { storageDays: number; maxRecentSessions: number };
}

export interface ActionGroup {
  actionGroupName: string;
  description?: string;
  parentActionGroupSignature?: "AMAZON.UserInput" | "AMAZON.CodeInterpreter";
  actionGroupExecutor?: { lambda: string };
  functionSchema?: { functions: FunctionDefinition[] };
  /** An OpenAPI 3 document, as JSON text. */
  apiSchema?: { payload: string };
}

export interface FunctionDefinition {
  name: string;
  description: string;
  parameters: Record<string, ParameterDefinition>;
}

export const PARAMETER_TYPES = ["string", "number", "integer", "boolean", "array"] as const;

export interface ParameterDefinition {
  type: (typeof PARAMETER_TYPES)[number];
  description?: string;
  required: boolean;
}

export interface KnowledgeBase {
  knowledgeBaseId: string;
  description: string;
}

/** The alias that every agent has, which routes to its draft. */
export const DRAFT_ALIAS_ID = "TSTALIASID";
