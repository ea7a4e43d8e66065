import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import {
  CONVERSATIONS_ENV,
  CONVERSATIONS_TABLE,
  type Retention,
} from "../../functions/http/conversations/settings";
import type { Agent } from "../agent";
import { ownModule } from "../bundle/from-module";
import type { Permission } from "../iam";
import type { ObserverArgs } from "./functions";

export interface Conversations {
  table: aws.dynamodb.Table;
  /** For the functions of both doors, which write to it. */
  observer: ObserverArgs;
  /** What the HTTP function needs besides, to list, rate and erase. */
  mayManage: Permission;
}

export function createConversations(
  prefix: string,
  { days, agent }: { days: number; agent: Agent },
  parent: pulumi.Resource,
): Conversations {
  const { hashKey, rangeKey, indexes, ttl } = CONVERSATIONS_TABLE;
  const table = new aws.dynamodb.Table(
    `${prefix}-conversations`,
    {
      billingMode: "PAY_PER_REQUEST",
      hashKey,
      rangeKey,
      attributes: [hashKey, rangeKey, ...indexes].map((name) => ({ name, type: "S" })),
      // Unlike a global index, a local one can be read consistently.
      localSecondaryIndexes: indexes.map((name) => ({ name, rangeKey: name, projectionType: "KEYS_ONLY" })),
      ttl: { attributeName: ttl, enabled: true },
    },
    { parent },
  );
  const retention: Retention = { days, idDays: Math.max(days, agent.historyDays ?? 0) };
  return {
    table,
    observer: {
      create: ownModule("functions/http/conversations/writer", "createTranscriptWriter"),
      environment: {
        [CONVERSATIONS_ENV.table]: table.name,
        [CONVERSATIONS_ENV.retention]: JSON.stringify(retention),
      },
      permissions: [
        { actions: ["dynamodb:Query", "dynamodb:PutItem", "dynamodb:UpdateItem"], resources: [table.arn] },
      ],
    },
    mayManage: {
      actions: ["dynamodb:Query", "dynamodb:DeleteItem"],
      resources: [table.arn, ...indexes.map((name) => pulumi.interpolate`${table.arn}/index/${name}`)],
    },
  };
}
