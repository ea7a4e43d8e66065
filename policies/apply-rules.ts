import { isStage } from "../bedrock/stages";
import type { PolicyConfig } from "./config";
import type { AgentDescription } from "./description";
import type { Finding } from "./finding";
import type { Fault, Rule } from "./rule";
import { RULES } from "./rules";
import { listStages } from "./stage";

/** What the rules find in one agent, rule by rule. */
export function applyRules(
  agent: AgentDescription,
  config: PolicyConfig = {},
  rules: readonly Rule[] = RULES,
): Finding[] {
  const stages = listStages(agent);
  return rules.flatMap((rule) => {
    const { severity = rule.severity, options = {} } = config[rule.name] ?? {};
    if (severity === "off") return [];
    return Array.from(rule.check({ agent, stages, options }), (fault) => ({
      rule: rule.name,
      severity,
      ...place(agent, fault),
    }));
  });
}

function place({ resource }: AgentDescription, fault: Fault): Omit<Finding, "rule" | "severity"> {
  const type = fault.stage?.type;
  const stage = isStage(type) || type === "ROUTING_CLASSIFIER" ? type : undefined;
  const where = stage ? `${resource}, ${stage}` : resource;
  return {
    message: `${where}: ${fault.problem} ${fault.fix}`,
    resource,
    ...(stage && { stage }),
    path: [...(fault.stage?.path ?? []), ...fault.at],
    ...(fault.templateLine && { templateLine: fault.templateLine }),
  };
}
