import { UNKNOWN } from "../../../policies/description";
import { toolFunction } from "../agents";
import { describeRule } from "./cases";

const allowed = (actions: unknown, tool: object = { repeatable: true }) =>
  toolFunction(tool, [{ actions, resources: [UNKNOWN] }]);

describeRule("read-only-tool-writes", {
  valid: {
    reads: allowed(["dynamodb:GetItem", "kms:Decrypt"]),
    "unknown actions": allowed(UNKNOWN),
    "a write by a tool that is not read-only": allowed(["dynamodb:PutItem"], {}),
  },
  invalid: {
    "a write among reads": [
      allowed(["dynamodb:GetItem", "dynamodb:PutItem"]),
      "tools.0.repeatable",
      /is allowed dynamodb:PutItem/,
    ],
  },
});
