import { firstWrite } from "../iam-actions";
import type { Rule } from "../rule";

export const readOnlyToolWrites: Rule = {
  name: "read-only-tool-writes",
  severity: "warning",
  description: "A readOnly tool is allowed only to read.",
  *check({ agent: { toolFunction } }) {
    const { tools = [], permissions = [] } = toolFunction ?? {};
    const write = firstWrite(permissions);
    if (write === undefined) return;
    for (const [index, { name, repeatable }] of tools.entries()) {
      if (!repeatable) continue;
      yield {
        at: ["tools", index, "repeatable"],
        problem: `the tool ${name} is \`readOnly\` and is allowed ${write}, so a failure can make it write twice.`,
        fix: "Remove `readOnly`, or that action.",
      };
    }
  },
};
