import { UNKNOWN } from "../../../policies/description";
import { toolFunction } from "../agents";
import { describeRule } from "./cases";

const allowed = (action: string, resource: unknown, conditions?: unknown) =>
  toolFunction({}, [{ actions: [action], resources: [resource], conditions }]);

describeRule("tool-permissions-too-broad", {
  valid: {
    "an unknown ARN": allowed("dynamodb:GetItem", UNKNOWN),
    "unknown permissions": toolFunction({}, UNKNOWN),
    "one bucket's objects": allowed("s3:GetObject", "arn:aws:s3:::manuals/*"),
    "one table's indexes, in any Region": allowed(
      "dynamodb:Query",
      "arn:aws:dynamodb:*:*:table/orders/index/*",
    ),
    "an action that takes no ARN": allowed("translate:TranslateText", "*"),
    "a condition": allowed("ses:SendEmail", "*", { StringEquals: { "ses:FromAddress": "help@example.com" } }),
  },
  invalid: {
    "a wildcard action": [allowed("dynamodb:Get*", UNKNOWN), "permissions.0.actions", /dynamodb:Get\*/],
    "every resource": [allowed("dynamodb:GetItem", "*", {}), "resources", /GetItem on every resource/],
    "every table": [
      allowed("dynamodb:Scan", "arn:aws:dynamodb:us-east-1:123456789012:table/*"),
      "resources",
      /Scan/,
    ],
    "every bucket": [allowed("s3:GetObject", "arn:aws:s3:::*/*"), "resources", /GetObject/],
  },
});
