import { UNKNOWN } from "../../../policies/description";
import { toolFunction } from "../agents";
import { describeRule } from "./cases";

const allowed = (actions: unknown, tool = {}) => toolFunction(tool, [{ actions, resources: [UNKNOWN] }]);

describeRule("write-tool-needs-approval", {
  valid: {
    "no permissions": toolFunction({}),
    reads: allowed([
      "dynamodb:BatchGetItem",
      "DynamoDB:query",
      "s3:Get*",
      "es:ESHttpGet",
      "cognito-idp:AdminGetUser",
    ]),
    "telemetry and model calls": allowed(["logs:PutLogEvents", "kms:Decrypt", "bedrock:InvokeModel"]),
    "a write with an approval": allowed(["dynamodb:PutItem"], { approval: true }),
    "unknown actions": allowed(UNKNOWN),
    "a read-only MCP tool": toolFunction({ readOnly: true }),
  },
  invalid: {
    "a write among reads": [
      allowed(["dynamodb:GetItem", UNKNOWN, "dynamodb:BatchWriteItem"]),
      "tools.0.approval",
      /refund is allowed dynamodb:BatchWriteItem/,
    ],
    "a whole service": [allowed(["s3:*"]), "approval", /s3:\*/],
    "a message sent": [allowed(["ses:SendEmail"]), "approval", /SendEmail/],
    "any other MCP tool": [toolFunction({ readOnly: false }), "approval", /not marked read-only/],
  },
});

describeRule("write-tool-needs-approval", {
  options: { allow: ["refund"] },
  valid: { "a listed tool": allowed(["sqs:SendMessage"]) },
  invalid: { another: [allowed(["sqs:SendMessage"], { name: "cancel" }), "approval", /cancel/] },
});
