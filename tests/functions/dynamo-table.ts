import { once } from "node:events";
import {
  CreateTableCommand,
  type CreateTableInput,
  DynamoDBClient,
  waitUntilTableExists,
} from "@aws-sdk/client-dynamodb";
import dynalite from "dynalite";

/** A table in a DynamoDB of its own. A new table refuses calls until it is active, so this waits for that. */
export async function startTable(input: CreateTableInput) {
  const server = dynalite({ createTableMs: 0 }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const endpoint = `http://127.0.0.1:${server.address().port}`;
  const client = new DynamoDBClient({ endpoint });
  await client.send(new CreateTableCommand({ BillingMode: "PAY_PER_REQUEST", ...input }));
  await waitUntilTableExists(
    { client, minDelay: 0.005, maxDelay: 0.1, maxWaitTime: 10 },
    { TableName: input.TableName },
  );
  return {
    endpoint,
    client,
    close: () => {
      client.destroy();
      server.close();
    },
  };
}
