import type { TurnLimits } from "../protocol/limits";

export interface LoopOptions {
  /** What traces, parsers and tools are told of the agent. */
  agent?: { id: string; alias: string; version: string; aliasArn?: string };
  /** The loop applies those on history and parallel tools. The turn function enforces the rest. */
  limits?: Partial<TurnLimits>;
  /** @default 30 */
  historyDays?: number;
  signal?: AbortSignal;
  /** What to tell the formatter of its output. Given any, it tries once more. */
  formatFeedback?: (output: string) => Promise<string | undefined>;
  /** Hears of each MEMORY_SUMMARIZATION call, as traces have no place for one. */
  onSummary?: (summary: SummaryReport) => void;
}

/** A summary that fails costs no turn. It is tried again at the caller's next conversation. */
export type SummaryReport = { inputTokens: number; outputTokens: number; ms: number } | { error: unknown };
