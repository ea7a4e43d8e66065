import { randomUUID } from "node:crypto";
import type { Definition } from "../../bedrock/definition";
import type { PromptConfiguration } from "../../bedrock/prompt-configuration";
import { DRAFT_ALIAS_ID } from "../../bedrock/definition";
import type { Stage } from "../../bedrock/stages";
import type { AgentEvent, AgentInput, Timing, Trace } from "../../bedrock/trace";
import { DEFAULT_LIMITS, type TurnLimits } from "../protocol/limits";
import type { LoopOptions } from "./options";
import type { Ports } from "./ports";
import { Passages } from "./tools/passages";
import { type Tool, toolsOf } from "./tools/catalog";

/** Work that reports trace events on the way to its result. */
export type Traced<Result> = AsyncGenerator<AgentEvent, Result>;

/** One turn in progress: what every stage needs, and what tools leave behind for later ones. */
export class Run {
  readonly id = randomUUID();
  readonly started = Date.now();
  readonly agent: { name: string; id: string; alias: string; version: string };
  readonly limits: TurnLimits;
  readonly tools: Tool[];
  readonly passages = new Passages();
  readonly toolResults: { tool: string; output: string }[] = [];
  /** KNOWLEDGE_BASE_RESPONSE_GENERATION calls so far, which number their traces. */
  generations = 0;
  /** Its own copy: the guardrail may mask the text, and tools may add attributes. */
  readonly input: AgentInput;

  constructor(
    readonly definition: Definition,
    input: AgentInput,
    readonly ports: Ports,
    readonly options: LoopOptions,
  ) {
    const { id = "LOOP", alias = DRAFT_ALIAS_ID, version = "DRAFT" } = options.agent ?? {};
    this.agent = { name: definition.agentName, id, alias, version };
    this.limits = { ...DEFAULT_LIMITS, ...options.limits };
    this.tools = toolsOf(definition);
    this.input = structuredClone(input);
  }

  configured(stage: Stage): PromptConfiguration | undefined {
    const { promptConfigurations } = this.definition.promptOverrideConfiguration;
    return promptConfigurations.find(({ promptType }) => promptType === stage);
  }

  enabled(stage: Stage): PromptConfiguration | undefined {
    const configuration = this.configured(stage);
    return configuration?.promptState === "DISABLED" ? undefined : configuration;
  }

  event(trace: Trace): AgentEvent {
    const agentAliasArn = this.options.agent?.aliasArn;
    return {
      trace: {
        agentId: this.agent.id,
        agentAliasId: this.agent.alias,
        agentVersion: this.agent.version,
        callerChain: agentAliasArn === undefined ? [] : [{ agentAliasArn }],
        sessionId: this.input.sessionId,
        eventTime: new Date().toISOString(),
        trace,
      },
    };
  }
}

export function timingSince(started: number): Required<Timing> {
  const now = Date.now();
  return {
    startTime: new Date(started).toISOString(),
    endTime: new Date(now).toISOString(),
    totalTimeMs: now - started,
    clientRequestId: randomUUID(),
  };
}
