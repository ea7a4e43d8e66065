import type { PolicyConfig } from "../../policies/config";
import { describeAgent } from "../../policies/describe";
import type { Finding } from "../../policies/finding";
import { applyRules } from "../../policies/apply-rules";
import { misspeltPlaceholder } from "../../policies/rules/misspelt-placeholder";
import { unknownPlaceholder } from "../../policies/rules/unknown-placeholder";
import { along, apiShape, settledPart, type UnknownReader } from "./api-shape";
import { describeScope, type FoundAgent } from "./describe";
import type { Resource, Scope } from "./resource";
import { HOLE } from "./text";
import type { Place } from "./tree";
import { uncheckedIn, type Unchecked } from "./unchecked";

export interface CheckedAgent {
  place: Place;
  findings: Finding[];
  unchecked: Unchecked[];
}

export function checkScope(scope: Scope, config: PolicyConfig): CheckedAgent[] {
  const byAddress = new Map(scope.map((resource) => [resource.address, resource]));
  return describeScope(scope).map((agent) => {
    const unchecked = uncheckedIn(agent);
    const findings = [
      ...applyRules(agent.description, config),
      ...(unchecked.some(({ isTemplate }) => isTemplate) ? checkKnownParts(agent, config) : []),
    ].map((finding) => ({ ...finding, ...placeOf(finding, agent, byAddress) }));
    return { place: agent.resource.place, findings: findings.sort((a, b) => a.line - b.line), unchecked };
  });
}

/** The unknown part of a template may hold whatever the rest lacks, but it cannot mend a slip in the rest. */
function checkKnownParts({ resource, description }: FoundAgent, config: PolicyConfig): Finding[] {
  const readKnownPart: UnknownReader = (value, name) =>
    name === "basePromptTemplate"
      ? // An unknown part may finish a placeholder's name.
        value.partialText?.replace(new RegExp(`(?<!\\w)\\$\\w+${HOLE}`, "g"), HOLE)
      : settledPart(value, name);
  const partial = describeAgent(apiShape(resource.properties, readKnownPart), description);
  return applyRules(partial, config, [misspeltPlaceholder, unknownPlaceholder]).filter(
    ({ path }) => along(resource.properties, path).at(-1)?.kind === "unknown",
  );
}

function placeOf(
  { path, templateLine }: Finding,
  agent: FoundAgent,
  byAddress: Map<string, Resource>,
): Place {
  const alias = path[0] === "aliases" ? agent.description.aliases?.[Number(path[1])] : undefined;
  if (alias) return (byAddress.get(alias.resource) ?? agent.resource).place;
  const value = along(agent.resource.properties, path).at(-1) ?? agent.resource.properties;
  const start = "textStart" in value ? value.textStart : undefined;
  return start && templateLine ? { file: start.file, line: start.line + templateLine - 1 } : value.place;
}
