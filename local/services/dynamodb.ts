import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { isRecord, tryParseJson } from "../../bedrock/json";
import { localArn, localCredentials } from "../account";
import type { Context } from "../context";
import type { Route } from "../deployment-types";
import { CannotRunError, messageOf } from "../errors";
import { signerOf } from "../iam/iam";
import { AWS_TYPES, ofType, type Resource } from "../resource";
import { SETUP_FILE } from "../setup";
import type { Stack } from "../stack";
import { createDatabase, type Database } from "./dynalite";
import { validated } from "./operation";

const requestSchema = z.object({
  TableName: z.string().optional(),
  IndexName: z.string().optional(),
  RequestItems: z.record(z.string(), z.unknown()).default({}),
});

const descriptionSchema = z.object({ Table: z.object({ TableStatus: z.string() }) });

/** DynamoDB, with the stack's tables. They are made at the first request. */
export function dynamoRoute({ stack, iam, note }: Context): Route {
  const tables = ofType(stack.resources, AWS_TYPES.table);
  let database: Promise<Database> | undefined;
  return async (request) => {
    const operation = /^DynamoDB_\d+\.(\w+)$/.exec(request.headers.get("x-amz-target") ?? "")?.[1];
    if (!operation) return undefined;
    if (/^(Transact|Execute|BatchExecute)/.test(operation))
      note(`DynamoDB's ${operation} does not run locally. Stub the tool.`);
    const body = await request.text();
    const { TableName, IndexName, RequestItems } = validated(requestSchema, tryParseJson(body));
    for (const name of TableName ? [TableName] : Object.keys(RequestItems)) {
      if (!tables.some(({ outputs }) => outputs.name === name)) {
        note(`The table ${name} is not in the stack. Stub the tool that uses it, or use --live-tools.`);
        continue;
      }
      const arn = localArn(
        "dynamodb",
        stack.region,
        `table/${name}${IndexName ? `/index/${IndexName}` : ""}`,
      );
      iam.authorize(signerOf(request).principal, `dynamodb:${operation}`, arn);
    }
    return (await (database ??= withTables(tables)))(operation, body);
  };
}

async function withTables(tables: Resource[]): Promise<Database> {
  const database = createDatabase();
  for (const table of tables) {
    const created = await database("CreateTable", JSON.stringify(createTableInput(table)));
    if (!created.ok) throw new Error(`The table ${table.name} cannot be made: ${await created.text()}`);
  }
  for (const { outputs } of tables) while (await isBeingMade(database, outputs.name)) await sleep(1);
  return database;
}

/** dynalite makes a table active on a timer, and refuses calls to it until then. */
async function isBeingMade(database: Database, TableName: unknown): Promise<boolean> {
  const described = await database("DescribeTable", JSON.stringify({ TableName }));
  return descriptionSchema.parse(await described.json()).Table.TableStatus === "CREATING";
}

function createTableInput({ props, outputs }: Resource): object {
  const records = (list: unknown) => [list].flat().filter(isRecord);
  const keySchema = ({ hashKey = props.hashKey, rangeKey, keySchemas }: Record<string, unknown>) =>
    (keySchemas
      ? records(keySchemas).map(({ attributeName, keyType }) => ({
          AttributeName: attributeName,
          KeyType: keyType,
        }))
      : [
          { AttributeName: hashKey, KeyType: "HASH" },
          { AttributeName: rangeKey, KeyType: "RANGE" },
        ]
    ).filter(({ AttributeName }) => AttributeName);
  const indexes = (list: unknown) => {
    const made = records(list).map((index) => ({
      IndexName: index.name,
      KeySchema: keySchema(index),
      Projection: { ProjectionType: index.projectionType, NonKeyAttributes: index.nonKeyAttributes },
    }));
    return made.length > 0 ? made : undefined;
  };
  return {
    TableName: outputs.name,
    BillingMode: "PAY_PER_REQUEST",
    AttributeDefinitions: records(props.attributes).map(({ name, type }) => ({
      AttributeName: name,
      AttributeType: type,
    })),
    KeySchema: keySchema(props),
    GlobalSecondaryIndexes: indexes(props.globalSecondaryIndexes),
    LocalSecondaryIndexes: indexes(props.localSecondaryIndexes),
  };
}

/** Puts the local setup's items into the stack's tables. */
export async function seedTables({ setup, resources, region }: Stack, endpoint: string): Promise<void> {
  if (!setup.tables) return;
  const { DynamoDBClient } = await import("@aws-sdk/client-dynamodb");
  const { DynamoDBDocument } = await import("@aws-sdk/lib-dynamodb");
  const client = new DynamoDBClient({ endpoint, region, credentials: localCredentials(), maxAttempts: 1 });
  const documents = DynamoDBDocument.from(client, { marshallOptions: { removeUndefinedValues: true } });
  const tables = new Map(
    ofType(resources, AWS_TYPES.table).map(({ name, outputs }) => [name, String(outputs.name)]),
  );
  for (const [name, items] of Object.entries(setup.tables)) {
    try {
      const TableName = tables.get(name);
      if (!TableName)
        throw new Error(`the stack has no such table. It has: ${[...tables.keys()].join(", ") || "none"}`);
      for (const Item of items) await documents.put({ TableName, Item });
    } catch (error) {
      throw new CannotRunError(`${SETUP_FILE}: tables.${name}: ${messageOf(error)}`);
    }
  }
  client.destroy();
}
