import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import {
  DeleteCommand,
  DynamoDBDocumentClient,
  paginateQuery,
  PutCommand,
  UpdateCommand,
} from "@aws-sdk/lib-dynamodb";
import { TIMED_CALLS } from "../../chat/environment";
import { ttlOf } from "../../chat/table";
import { CONVERSATIONS_ENV, type CONVERSATIONS_TABLE } from "./settings";

export interface Key {
  pk: string;
  sk: string;
}

export interface Reading {
  pk: string;
  /** The attribute to sort by. @default "sk" */
  by?: (typeof CONVERSATIONS_TABLE.indexes)[number];
  where?: ["<" | "=" | ">", string];
  descending?: boolean;
  /** How many to fetch at once. */
  batch?: number;
}

export function tableFromEnvironment(): ConversationsTable {
  return new ConversationsTable(new DynamoDBClient(TIMED_CALLS), process.env[CONVERSATIONS_ENV.table] ?? "");
}

/** Lists of items, each under one `pk`. Every read is consistent, so a reply that was sent can be found. */
export class ConversationsTable {
  private readonly client: DynamoDBDocumentClient;

  constructor(
    dynamo: DynamoDBClient,
    private readonly TableName: string,
  ) {
    this.client = DynamoDBDocumentClient.from(dynamo, { marshallOptions: { removeUndefinedValues: true } });
  }

  async *read<Item>(
    { pk, by, where, descending = false, batch }: Reading,
    which: "live" | "all" = "live",
  ): AsyncGenerator<Item & Key> {
    const query = {
      TableName: this.TableName,
      IndexName: by,
      Select: "ALL_ATTRIBUTES" as const,
      KeyConditionExpression: `pk = :pk${where ? ` AND ${by ?? "sk"} ${where[0]} :bound` : ""}`,
      ExpressionAttributeValues: { ":pk": pk, ...(where && { ":bound": where[1] }) },
      ScanIndexForward: !descending,
      ConsistentRead: true,
    };
    for await (const { Items = [] } of paginateQuery({ client: this.client, pageSize: batch }, query)) {
      // DynamoDB may take days to delete what has expired.
      const kept = Items.filter(({ expiresAt }) => which === "all" || expiresAt > ttlOf(Date.now()));
      yield* kept as (Item & Key)[];
    }
  }

  async first<Item>(reading: Reading): Promise<(Item & Key) | undefined> {
    for await (const item of this.read<Item>({ ...reading, batch: 1 })) return item;
    return undefined;
  }

  async put(item: Key & Record<string, unknown>, expiresAtMs: number): Promise<void> {
    const Item = { ...item, expiresAt: ttlOf(expiresAtMs) };
    await this.client.send(new PutCommand({ TableName: this.TableName, Item }));
  }

  /** Sets attributes of an item. False when there is none, so that nothing brings back what was erased. */
  async amend({ pk, sk }: Key, values: Record<string, unknown>): Promise<boolean> {
    const names = Object.keys(values);
    const command = new UpdateCommand({
      TableName: this.TableName,
      Key: { pk, sk },
      UpdateExpression: `SET ${names.map((name) => `#${name} = :${name}`).join(", ")}`,
      ConditionExpression: "attribute_exists(pk)",
      ExpressionAttributeNames: Object.fromEntries(names.map((name) => [`#${name}`, name])),
      ExpressionAttributeValues: Object.fromEntries(names.map((name) => [`:${name}`, values[name]])),
    });
    try {
      await this.client.send(command);
      return true;
    } catch (error) {
      if (error instanceof Error && error.name === "ConditionalCheckFailedException") return false;
      throw error;
    }
  }

  async delete({ pk, sk }: Key): Promise<void> {
    await this.client.send(new DeleteCommand({ TableName: this.TableName, Key: { pk, sk } }));
  }
}
