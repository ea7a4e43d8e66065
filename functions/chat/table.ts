import { createHash } from "node:crypto";
import type { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import {
  DeleteCommand,
  DynamoDBDocumentClient,
  GetCommand,
  PutCommand,
  UpdateCommand,
} from "@aws-sdk/lib-dynamodb";
import { CHAT_TABLE } from "./settings";

/** In every key, so that a release with another format never misreads these items. */
const FORMAT = "v1";

/** A key of fixed length. No choice of ids gives the key of other ids. */
export function keyOf(kind: string, ...ids: (string | number)[]): string {
  return `${FORMAT}#${kind}#${digest(ids)}`;
}

export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("base64url");
}

/** In its expressions, `#name` is the attribute `name`. */
export interface Update {
  change: string;
  condition?: string;
  values: Record<string, unknown>;
}

/** The chat table. Every write is to one item, and atomic. */
export class Table {
  private readonly client: DynamoDBDocumentClient;

  constructor(
    dynamo: DynamoDBClient,
    private readonly name: string,
  ) {
    this.client = DynamoDBDocumentClient.from(dynamo, { marshallOptions: { removeUndefinedValues: true } });
  }

  async get<Item>(key: string): Promise<Item | undefined> {
    const { Item } = await this.client.send(new GetCommand({ ...this.address(key), ConsistentRead: true }));
    return Item as Item | undefined;
  }

  async put(key: string, item: object, expiresAtMs: number): Promise<void> {
    const Item = { ...item, [CHAT_TABLE.hashKey]: key, [CHAT_TABLE.ttl]: ttlOf(expiresAtMs) };
    await this.client.send(new PutCommand({ TableName: this.name, Item }));
  }

  async delete(key: string): Promise<void> {
    await this.client.send(new DeleteCommand(this.address(key)));
  }

  /** The item as it now is, or undefined when the condition does not hold. */
  async update<Item>(key: string, { change, condition, values }: Update): Promise<Item | undefined> {
    const names = `${change} ${condition ?? ""}`.match(/#\w+/g) ?? [];
    const command = new UpdateCommand({
      ...this.address(key),
      UpdateExpression: change,
      ConditionExpression: condition,
      ExpressionAttributeNames: Object.fromEntries(names.map((name) => [name, name.slice(1)])),
      ExpressionAttributeValues: Object.fromEntries(
        Object.entries(values).map(([name, value]) => [`:${name}`, value]),
      ),
      ReturnValues: "ALL_NEW",
    });
    try {
      return (await this.client.send(command)).Attributes as Item;
    } catch (error) {
      if (error instanceof Error && error.name === "ConditionalCheckFailedException") return undefined;
      throw error;
    }
  }

  private address(key: string) {
    return { TableName: this.name, Key: { [CHAT_TABLE.hashKey]: key } };
  }
}

/** DynamoDB reads an expiry in seconds, and may take days to act on it. */
export function ttlOf(ms: number): number {
  return Math.ceil(ms / 1000);
}
