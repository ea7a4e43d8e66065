import { takesArns } from "../iam-actions";
import type { Rule } from "../rule";

/** `*`, or an ARN with `*` for its service or for the whole name, as in `…:table/*`. */
const EVERY_RESOURCE =
  /^(?:arn:[^:]*:(?:[^:]*:){0,3}|arn:[^:]*:(?!s3:|execute-api:)(?:[^:]*:){3}[a-z-]+[:/])?\*(?:[:/]\*)*$/i;

export const toolPermissionsTooBroad: Rule = {
  name: "tool-permissions-too-broad",
  severity: "off",
  description: "A tool's permissions name their actions and resources.",
  *check({ agent: { toolFunction } }) {
    for (const [index, { actions, resources, hasConditions }] of (
      toolFunction?.permissions ?? []
    ).entries()) {
      const wildcards = actions.filter((action) => /[*?]/.test(action));
      if (wildcards.length > 0) {
        yield {
          at: ["permissions", index, "actions"],
          problem: `the wildcard in ${wildcards.join(", ")} allows every matching action, including those that AWS adds later.`,
          fix: "List the actions that the handler calls.",
        };
      }
      const limitable = actions.filter(takesArns);
      if (hasConditions || !limitable.length || !resources.some((arn) => EVERY_RESOURCE.test(arn))) continue;
      yield {
        at: ["permissions", index, "resources"],
        problem: `the tool is allowed ${limitable.join(", ")} on every resource, so arguments that the model chose could reach any of them.`,
        fix: "List the ARNs that the handler uses, or add a condition.",
      };
    }
  },
};
