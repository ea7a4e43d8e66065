import type { AgentInput } from "../protocol/agent-input";
import type { Ending } from "../protocol/ending";
import type { Emit, OnEvent } from "../protocol/events";
import type { OnTrace } from "../classic/trace-line";

/** What runs an agent's stages: our loop, or Bedrock Agents. */
export interface Runtime {
  answer: (input: AgentInput, turn: RunningTurn) => Promise<Ending>;
  endConversation: (input: AgentInput, turn: RunningTurn) => Promise<void>;
  /** For a runtime with no traces of its own: makes them from its events. */
  tracer?: (sessionId: string, onTrace: OnTrace) => OnEvent;
}

export interface RunningTurn {
  emit: Emit;
  /** Aborts at the time limit. */
  signal: AbortSignal;
  /** Unset when nobody asked for traces. */
  onTrace?: OnTrace;
}
