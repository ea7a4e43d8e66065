import type { Rule } from "../rule";
import { GIVE_A_VERSION } from "./alias-routing";

export const staleAlias: Rule = {
  name: "stale-alias",
  severity: "warning",
  description: "A change to the agent reaches each alias that is not pinned.",
  relational: true,
  *check({ agent: { aliases = [], preview } }) {
    for (const [index, { resource, routes, followsAgent }] of aliases.entries()) {
      const at = ["aliases", index];
      // In a file this fails the deployment, and alias-routing reports it. Pulumi is not known to refuse it.
      if (preview && routes.includes(undefined)) {
        yield {
          at,
          problem: `the alias ${resource} has a route with no version, which pins nothing.`,
          fix: GIVE_A_VERSION,
        };
      }
      if (routes.length > 0 || followsAgent) continue;
      yield {
        at,
        problem: `nothing in the alias ${resource} changes when a prompt does, so it will keep serving the old version.`,
        fix: "Put a hash of the agent's prompts, model and tools in the alias's description, or pin a version with a routing configuration.",
      };
    }
  },
};
