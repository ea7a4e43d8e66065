import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { HISTORY_TABLE } from "../functions/store/record-store";
import type { Permission } from "./iam";

/** A published agent's conversations are real users', so its table outlives the stack. */
export function createHistoryTable(
  name: string,
  isPublished: boolean,
  parent: pulumi.Resource,
): aws.dynamodb.Table {
  const { hashKey, rangeKey, ttl } = HISTORY_TABLE;
  return new aws.dynamodb.Table(
    name,
    {
      billingMode: "PAY_PER_REQUEST",
      hashKey,
      rangeKey,
      attributes: [hashKey, rangeKey].map((key) => ({ name: key, type: "S" })),
      ttl: { attributeName: ttl, enabled: true },
      pointInTimeRecovery: { enabled: isPublished },
    },
    { parent, retainOnDelete: isPublished },
  );
}

export function mayKeepHistory(table: aws.dynamodb.Table): Permission {
  return { actions: ["dynamodb:Query", "dynamodb:PutItem", "dynamodb:DeleteItem"], resources: [table.arn] };
}
