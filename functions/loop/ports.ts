import type { ConverseResponse, Model } from "../../bedrock/converse";
import type { RetrievedReference } from "../../bedrock/retrieval";
import type { StageKey } from "../../bedrock/stages";
import type { LambdaTool } from "../../bedrock/tools";
import type { AnswerPart, Parsed } from "../parser/callbacks";
import type { AgentInput } from "../protocol/agent-input";
import type { RecordStore } from "../store/record-store";

/** Everything outside itself that the loop uses. */
export interface Ports {
  model: Model;
  /** Runs a stage's parser, where that is not the built-in one. */
  parser: <Key extends StageKey>(
    stage: Key,
    response: ConverseResponse,
    signal?: AbortSignal,
  ) => Promise<StageResults[Key]>;
  /** Makes one attempt at a call, and rejects when the function failed. */
  tool: (request: ToolRequest, signal?: AbortSignal) => Promise<ToolResponse>;
  retrieve: (knowledgeBaseId: string, query: string, signal?: AbortSignal) => Promise<RetrievedReference[]>;
  guardrail: (check: GuardrailCheck, signal?: AbortSignal) => Promise<GuardrailVerdict>;
  store: RecordStore;
}

/** A parser of someone else's may also cite sources in POST_PROCESSING. */
export type StageResults = Omit<Parsed, "postProcessing"> & {
  postProcessing: string | { text: string; parts?: AnswerPart[] };
};

export interface ToolRequest {
  tool: LambdaTool;
  input: Record<string, unknown>;
  idempotencyKey: string;
  /** `check` only asks whether the call needs approval. A tool that has `approval` runs only when it is `given`. */
  approval?: "check" | "given";
  /** The tool may add to its attributes. */
  turn: AgentInput;
}

export interface ToolResponse {
  /** `rejected` hands the call back to the model to fix. `unknown` is a handler that threw or ran out of time. */
  status: "success" | "error" | "rejected" | "unknown";
  output: string;
}

/** The one output of a `check` that lets a call run unasked. */
export const NO_APPROVAL_NEEDED = "no approval needed";

export interface GuardrailCheck {
  guardrailIdentifier: string;
  guardrailVersion: string;
  source: "INPUT" | "OUTPUT";
  text: string;
}

/** As ApplyGuardrail answers. */
export interface GuardrailVerdict {
  action?: "NONE" | "GUARDRAIL_INTERVENED";
  /** After an intervention: the guardrail's own message, or the text with its masks. */
  outputs?: { text?: string }[];
  assessments?: unknown[];
}
