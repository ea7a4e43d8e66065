import type { Definition, StageDefinition } from "../../bedrock/definition";
import type { TopicSummary } from "../parser/callbacks";
import type { Stage } from "../../bedrock/stages";
import type { Drafts } from "../protocol/drafts";
import type { Answered } from "../protocol/ending";
import type { Emit } from "../protocol/events";
import type { TurnLimits } from "../protocol/limits";
import type { Features } from "./features";
import type { Session } from "./history";
import type { Ports } from "./ports";
import type { TurnState } from "./state";
import type { ClientToolSchemas } from "./tools/pause";

/** What the loop is given, whichever turn it runs. */
export interface Loop {
  definition: Definition;
  ports: Ports;
  features?: Features;
  limits: TurnLimits;
  historyDays: number;
  emit: Emit;
  /** Aborts at the turn's time limit. */
  signal?: AbortSignal;
  /** Aborts when the reply is no longer wanted. That stops a model call, and lets a tool finish and be recorded. */
  unwanted?: AbortSignal;
  /** Rejects unless the reply is still wanted at this moment. `unwanted` may abort a little late. */
  confirmWanted?: () => Promise<void>;
  /** What to tell the formatter of its output. Given any, it tries once more. */
  formatFeedback?: (
    output: string,
    answered: Pick<Answered, "answer" | "calls">,
  ) => Promise<string | undefined>;
  earlyFields?: EarlyFields;
  /** Set when the client asked for the reply as it is written. */
  drafts?: Drafts;
  clientTools?: Record<string, ClientToolSchemas>;
  /** Bedrock Agents keeps no record of an unfinished turn, so the loop keeps none when it stands in for that. */
  forgetful?: boolean;
}

/** The formatter's fields, where ORCHESTRATION writes them after its answer. */
export interface EarlyFields {
  /** What follows the answer in this output, or why the model must try again. */
  read(output: string, answer: string): { fields: string } | { problem: string };
  fit(fields: string, answered: Pick<Answered, "answer" | "calls">): Promise<boolean>;
}

/** A turn in this process: its state, and what can be read or made again from that. */
export interface Turn extends Loop {
  state: TurnState;
  session: Session;
  /** Stores the state as it is now. */
  save: () => Promise<void>;
  /** Set while PRE_PROCESSING has yet to pass the message. Until it resolves, nothing may be sent or run. */
  cleared?: Promise<void>;
  memories?: TopicSummary[][];
  /** The events that later ones belong under. */
  parents: Partial<Record<Stage | "step", string>>;
}

export function configuredStage({ definition }: Loop, stage: Stage): StageDefinition | undefined {
  return definition.promptOverrideConfiguration.promptConfigurations.find(
    ({ promptType }) => promptType === stage,
  );
}

export function enabledStage(loop: Loop, stage: Stage): StageDefinition | undefined {
  const configuration = configuredStage(loop, stage);
  return configuration?.promptState === "DISABLED" ? undefined : configuration;
}
