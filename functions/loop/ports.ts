import type { Model } from "../../bedrock/converse";
import type { RetrievedReference } from "../../bedrock/retrieval";
import type { RecordStore } from "./store/record-store";

/** Everything outside itself that the loop uses. */
export interface Ports {
  model: Model;
  /** Calls a parser or tool Lambda, and rejects when the function failed. */
  invoke: (functionArn: string, event: unknown, signal?: AbortSignal) => Promise<unknown>;
  retrieve: (knowledgeBaseId: string, query: string, signal?: AbortSignal) => Promise<RetrievedReference[]>;
  guardrail: (check: GuardrailCheck, signal?: AbortSignal) => Promise<GuardrailVerdict>;
  store: RecordStore;
}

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
