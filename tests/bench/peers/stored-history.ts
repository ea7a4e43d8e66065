import { DynamoDBClient, GetItemCommand, PutItemCommand } from "@aws-sdk/client-dynamodb";

/** A peer's messages, kept as cheaply as a Lambda can keep them: one item, read before a turn and written after it. */
export function storedHistory() {
  const client = new DynamoDBClient({ cacheMiddleware: true });
  const TableName = process.env.HISTORY_TABLE;
  const keyOf = (conversationId) => ({ pk: { S: conversationId }, sk: { S: "messages" } });
  return {
    async load(conversationId) {
      const { Item } = await client.send(
        new GetItemCommand({ TableName, Key: keyOf(conversationId), ConsistentRead: true }),
      );
      return JSON.parse(Item?.messages.S ?? "[]");
    },
    async save(conversationId, messages) {
      const Item = { ...keyOf(conversationId), messages: { S: JSON.stringify(messages) } };
      await client.send(new PutItemCommand({ TableName, Item }));
    },
  };
}
