import { firstWrite } from "../iam-actions";
import type { Rule } from "../rule";

export const writeToolNeedsApproval: Rule = {
  name: "write-tool-needs-approval",
  severity: "off",
  description: "A tool that changes something asks first.",
  options: { allow: "Tools that may write without asking." },
  *check({ agent: { toolFunction }, options: { allow = [] } }) {
    const { tools = [], permissions = [] } = toolFunction ?? {};
    const write = firstWrite(permissions);
    for (const [index, { name, approval, readOnly }] of tools.entries()) {
      const onlyReads = readOnly ?? write === undefined;
      if (approval || allow.includes(name) || onlyReads) continue;
      const why =
        readOnly === false ? "is not marked read-only by its MCP server" : `is allowed ${write ?? ""}`;
      yield {
        at: ["tools", index, "approval"],
        problem: `the tool ${name} ${why} and has no approval, so text that misleads the model can make a change unasked.`,
        fix: "Give it `approval`, or list it in this rule's `allow` option.",
      };
    }
  },
};
