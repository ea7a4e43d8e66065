import type { Observed, Target } from "../../../cli/eval/targets/target";
import type { Step } from "../../../functions/protocol/timeline";

export function call(name: string, given: Record<string, string>): Step {
  return { kind: "tool", name, arguments: given, ms: 5 };
}

export function observed({ steps = [], ...rest }: Partial<Observed> & { steps?: Step[] } = {}): Observed {
  return { outcome: "valid", text: "", reasons: [], counts: {}, timeline: { steps, reprompts: 0 }, ...rest };
}

export function targetOf(answer: () => Observed): Target {
  return { description: "a script", turn: async () => answer(), close: async () => undefined };
}
