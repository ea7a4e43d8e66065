import type { AgentDescription } from "./description";
import type { Path, Severity } from "./finding";
import type { ListedStage } from "./stage";

export interface Rule {
  name: string;
  /** Its level, until the policy config sets another. */
  severity: Severity | "off";
  /** One sentence: what holds when the rule passes. */
  description: string;
  /** True when it also looks at the resources around the agent, so that CrossGuard runs it on the stack. */
  relational?: boolean;
  /** What each of its options means. An option is a list of strings. */
  options?: Record<string, string>;
  check(subject: Subject): Iterable<Fault>;
}

export interface Subject {
  agent: AgentDescription;
  stages: ListedStage[];
  options: RuleOptions;
}

export type RuleOptions = Partial<Record<string, string[]>>;

/** Any value may be a secret, so neither sentence holds text from a template, a stop sequence or an ARN. */
export interface Fault {
  stage?: ListedStage;
  /** From the stage if there is one, or else from the agent. */
  at: Path;
  templateLine?: number;
  /** What is wrong, and what will come of it. */
  problem: string;
  fix: string;
}
