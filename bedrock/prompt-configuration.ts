import type { Stage } from "./stages";

/** One stage of an agent, in the shape that CreateAgent takes. */
export interface PromptConfiguration {
  promptType: Stage;
  promptState: "ENABLED" | "DISABLED";
  promptCreationMode: "OVERRIDDEN";
  parserMode: "OVERRIDDEN" | "DEFAULT";
  basePromptTemplate: string;
  inferenceConfiguration: InferenceConfiguration;
  /** Converse only: this stage's own model. */
  foundationModel?: string;
  /** Converse only: the JSON Schema, as text, that the model's output is constrained to. */
  outputSchema?: string;
}

export interface InferenceConfiguration {
  temperature?: number;
  topP?: number;
  topK?: number;
  maximumLength?: number;
  stopSequences?: string[];
}
