import type { AgentInput } from "../protocol/agent-input";
import type { Drafts } from "../protocol/drafts";
import type { Ending } from "../protocol/ending";
import type { Emit, OnEvent } from "../protocol/events";
import type { OnTrace } from "../classic/trace-line";
import type { Answer } from "../protocol/turn";

/** What runs an agent's stages: our loop, or Bedrock Agents. */
export interface Runtime {
  answer: (input: AgentInput, turn: RunningTurn) => Promise<Ending>;
  endConversation: (input: AgentInput, turn: RunningTurn) => Promise<void>;
  /** Deletes what is kept of a conversation, as far as the runtime can. */
  erase: (input: AgentInput & { memoryId: string }, allMemory: boolean, turn: RunningTurn) => Promise<void>;
  /** Stops the turn that another invocation is running. Not every runtime can. */
  cancel?: (sessionId: string, requestId: string) => Promise<void>;
  /** For a runtime with no traces of its own: makes them from its events. */
  tracer?: (sessionId: string, onTrace: OnTrace) => OnEvent;
}

export interface RunningTurn {
  emit: Emit;
  /** Aborts at the time limit. */
  signal: AbortSignal;
  /** Set when the request resumes a paused turn, and so has no message. */
  answers?: readonly Answer[];
  /** Set when the turn can be cancelled under this name. */
  requestId?: string;
  /** Set when the client asked for the reply as it is written. */
  drafts?: Drafts;
  /** Unset when nobody asked for traces. */
  onTrace?: OnTrace;
}
