import type { ContentBlock } from "../../bedrock/converse";
import type { RetrievedReference } from "../../bedrock/retrieval";
import type { AnswerPart } from "../parser/callbacks";
import type { AgentInput } from "../protocol/agent-input";
import type { FinishedCall } from "../protocol/ending";
import type { ToolResponse } from "./ports";

/** All that a turn has done so far, as plain data. Any process can take it up from here. */
export interface TurnState {
  id: string;
  /** Its conversation's key, and its own among the session's turns. */
  conversation: string;
  key: string;
  isFirst: boolean;
  input: AgentInput;
  next: "screen" | "decide" | "act" | "format";
  steps: Step[];
  /** `fields` is what the model wrote after it, where it is asked to. */
  answer?: { text: string; asksUser: boolean; parts: AnswerPart[]; fields?: string };
  /** Set while it waits for answers: when they can no longer be given. */
  pausedUntil?: number;
  /** What a runtime other than the loop needs, to go on after a pause. */
  held?: unknown;
  /** Set once a prompt has passed the model's window. Later ones carry less. */
  squeezed?: boolean;
  /** Models that had an outage. Trying one again would cost each later call the same wait. */
  modelsDown?: string[];
}

/** One output of ORCHESTRATION that was no answer, and what came of it. */
export interface Step {
  /** Its blocks, less the calls. */
  said: ContentBlock[];
  calls: Call[];
  /** Why the output was unusable. None of its calls ran. */
  problem?: string;
}

export interface Call {
  /** The call as the model is shown it. */
  use: NonNullable<ContentBlock["toolUse"]>;
  /** What reports call its tool. */
  label: string;
  input: Record<string, unknown>;
  idempotencyKey: string;
  /** `id` is what the client knows it by, and `schema` a hash of its tool's at the time. */
  waiting?: { id: string; needs: "approval" | "result"; schema: string };
  approved?: boolean;
  /** When it was handed to its tool. With no result, nobody knows what it did. */
  startedAt?: number;
  result?: CallResult;
}

export interface CallResult {
  status: ToolResponse["status"] | "denied";
  output: string;
  /** A lookup's passages, and what KNOWLEDGE_BASE_RESPONSE_GENERATION made of them. */
  passages?: RetrievedReference[];
  parts?: AnswerPart[];
}

/** The calls whose tools gave a result, in order. */
export function finishedCalls({ steps }: Pick<TurnState, "steps">): (Call & { result: CallResult })[] {
  return steps
    .flatMap(({ calls }) => calls)
    .flatMap(({ result, ...call }) =>
      result && result.status !== "rejected" && result.status !== "denied" ? { ...call, result } : [],
    );
}

/** The same, as a review hook is told of them. */
export function callsWithResults(state: TurnState): FinishedCall[] {
  return finishedCalls(state).map(({ label: name, input, result: { output, passages } }) =>
    passages
      ? { name, input: { query: input.searchQuery }, output: JSON.stringify(passages) }
      : { name, input, output },
  );
}
