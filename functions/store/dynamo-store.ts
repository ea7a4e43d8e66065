import { randomUUID } from "node:crypto";
import {
  type AttributeValue,
  DeleteItemCommand,
  type DynamoDBClient,
  paginateQuery,
  PutItemCommand,
} from "@aws-sdk/client-dynamodb";
import { isNamed } from "../../bedrock/service-errors";
import { HISTORY_TABLE, type RecordStore } from "./record-store";

/** Covers the items and the records in them. Raise it when an older reader would misread either. */
const FORMAT = 1;

/** An item holds 400 KB, its keys and other attributes included. */
const PART_BYTES = 380_000;

/** By default the SDK waits for ever, and one stalled call would use up a turn's time. */
export const STORE_CLIENT = {
  requestHandler: { connectionTimeout: 2_000, requestTimeout: 4_000, throwOnRequestTimeout: true },
  // The SDK would otherwise sort its middleware anew for every call.
  cacheMiddleware: true,
};

type Item = Record<string, AttributeValue>;

const { hashKey, rangeKey, ttl } = HISTORY_TABLE;

/** Keeps each record as one or more items. A record counts once its first part, written last, is there. */
export function createDynamoStore(client: DynamoDBClient, table: string): RecordStore {
  const putItem = (item: Item, condition?: object) =>
    client.send(new PutItemCommand({ TableName: table, Item: item, ...condition }));

  async function* pagesOf(list: string): AsyncGenerator<Item[]> {
    const query = {
      TableName: table,
      KeyConditionExpression: `${hashKey} = :list`,
      ExpressionAttributeValues: { ":list": { S: list } },
      ScanIndexForward: false,
      ConsistentRead: true,
    };
    for await (const { Items = [] } of paginateQuery({ client, pageSize: 64 }, query)) yield Items;
  }

  async function* liveItems(list: string): AsyncGenerator<Item> {
    // DynamoDB may take days to delete what has expired.
    for await (const items of pagesOf(list))
      yield* items.filter((item) => Number(item[ttl]?.N) * 1000 > Date.now());
  }

  return {
    async put(list, { key, value }, expiresAt, replacing) {
      const bytes = Buffer.from(JSON.stringify(value));
      const parts = Math.ceil(bytes.length / PART_BYTES);
      const write = randomUUID();
      const part = (index: number): Item => ({
        [hashKey]: { S: list },
        // Later parts carry the write's id, so a replacement that fails halfway spoils nothing.
        [rangeKey]: { S: index === 0 ? `${key}#~` : `${key}#${write}#${index}` },
        [ttl]: { N: String(Math.floor(expiresAt.getTime() / 1000)) },
        format: { N: String(FORMAT) },
        write: { S: write },
        part: { N: String(index) },
        parts: { N: String(parts) },
        data: { B: bytes.subarray(index * PART_BYTES, (index + 1) * PART_BYTES) },
      });
      await Promise.all(Array.from({ length: parts - 1 }, (_, index) => putItem(part(index + 1))));
      // Our own id passes too, since the SDK repeats a write whose answer was lost.
      const condition = replacing && {
        ConditionExpression: "#write IN (:old, :own)",
        ExpressionAttributeNames: { "#write": "write" },
        ExpressionAttributeValues: { ":old": { S: replacing }, ":own": { S: write } },
      };
      try {
        await putItem(part(0), condition || undefined);
        return true;
      } catch (error) {
        if (isNamed(error, "ConditionalCheckFailedException")) return false;
        throw error;
      }
    },

    async erase(list, key) {
      const remove = (S: string) =>
        client.send(
          new DeleteItemCommand({ TableName: table, Key: { [hashKey]: { S: list }, [rangeKey]: { S } } }),
        );
      for await (const items of pagesOf(list)) {
        const keys = items.map((item) => item[rangeKey]?.S ?? "");
        await Promise.all(keys.filter((each) => key === undefined || each.startsWith(`${key}#`)).map(remove));
      }
    },

    async *newestFirst(list) {
      let record: { key: string; write?: string; missing: number; parts: Uint8Array[] } | undefined;
      for await (const item of liveItems(list)) {
        requireKnownFormat(item, table);
        const index = Number(item.part?.N);
        // "~" sorts after any write id, so a record's first part is the first to be read.
        if (index === 0) {
          const key = item[rangeKey]?.S?.slice(0, -"#~".length) ?? "";
          record = { key, write: item.write?.S, missing: Number(item.parts?.N), parts: [] };
        }
        if (!record || record.write !== item.write?.S || !item.data?.B) continue;
        record.parts[index] = item.data.B;
        if (--record.missing > 0) continue;
        yield {
          key: record.key,
          revision: record.write ?? "",
          value: JSON.parse(Buffer.concat(record.parts).toString()) as unknown,
        };
      }
    },
  };
}

function requireKnownFormat(item: Item, table: string): void {
  const format = Number(item.format?.N);
  if (format > FORMAT) throw new NewerStoredFormat(table, format);
}

class NewerStoredFormat extends Error {
  override readonly name = "NewerStoredFormat";

  constructor(table: string, format: number) {
    super(
      `The table ${table} holds history in format ${format}, and this release of bedrock-stages reads up to ` +
        `format ${FORMAT}. Deploy the release that wrote it, or a later one.`,
    );
  }
}
