import type { Observed } from "../../../cli/eval/targets/target";
import type { Step } from "../../../functions/protocol/timeline";

export function call(name: string, given: Record<string, string>): Step {
  return { kind: "tool", name, arguments: given, ms: 5 };
}

export function observed({ steps = [], ...rest }: Partial<Observed> & { steps?: Step[] } = {}): Observed {
  return { outcome: "valid", text: "", reasons: [], counts: {}, timeline: { steps, reprompts: 0 }, ...rest };
}
