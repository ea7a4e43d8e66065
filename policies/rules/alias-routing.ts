import { known, type AliasDescription } from "../description";
import type { Fault, Rule } from "../rule";

export const GIVE_A_VERSION = "Give it a version, such as 1, or remove the routing configuration block.";

export const aliasRouting: Rule = {
  name: "alias-routing",
  severity: "error",
  description: "Aliases and collaborators lead to a numbered version.",
  relational: true,
  *check({ agent: { aliases = [], agentCollaborators, preview } }) {
    for (const [index, alias] of aliases.entries()) {
      const fault = routingFault(alias, preview);
      if (fault) yield { at: ["aliases", index], ...fault };
    }
    for (const [index, entry] of (known(agentCollaborators) ?? []).entries()) {
      const { resource = index + 1, aliasArn } = known(entry) ?? {};
      const arn = known(aliasArn) ?? "";
      const target = arn.endsWith("/TSTALIASID")
        ? "the draft's alias"
        : arn.includes(":agent/") && "an agent's own ARN";
      if (!target) continue;
      yield {
        at: ["agentCollaborators", index, "agentDescriptor", "aliasArn"],
        problem: `the collaborator ${resource} is given by ${target}, so Bedrock will refuse it.`,
        fix: "Create an alias of that agent, and give the alias's ARN.",
      };
    }
  },
};

function routingFault(
  { resource, routes }: AliasDescription,
  preview = false,
): Omit<Fault, "at"> | undefined {
  const alias = `the alias ${resource}`;
  if (routes.filter(known).length > 1) {
    return { problem: `${alias} has several routes, so Bedrock will refuse it.`, fix: "Keep one." };
  }
  if (!preview && routes.includes(undefined)) {
    return {
      problem: `${alias} has a route with no version, so its deployment will fail.`,
      fix: GIVE_A_VERSION,
    };
  }
  const version = known(routes[0]);
  if (version === undefined || /^(?!0+$)\d{1,5}$/.test(version)) return undefined;
  const target = version === "DRAFT" ? "DRAFT" : "a version that is no number from 1 to 99999";
  return { problem: `${alias} routes to ${target}, so Bedrock will refuse it.`, fix: GIVE_A_VERSION };
}
