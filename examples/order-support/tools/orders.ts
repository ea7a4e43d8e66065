import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { DynamoDBDocumentClient, GetCommand } from "@aws-sdk/lib-dynamodb";
import type { ToolContext } from "bedrock-stages/runtime";

export interface Line {
  sku: string;
  count: number;
}

export interface Order {
  customerId: string;
  orderId: string;
  status: string;
  /** One for each SKU. */
  items: (Line & { centsEach: number })[];
  refunds: { key: string; lines: Line[]; cents: number }[];
  parcelId?: string;
}

export const NO_SUCH_ORDER = "This customer has no order with that number.";

export const table = DynamoDBDocumentClient.from(new DynamoDBClient());

/** The key starts with the verified token's subject, so another customer's order is not there to be found. */
export async function ownOrder(
  orderId: number,
  context: ToolContext<"TABLE", never>,
): Promise<Order | undefined> {
  const customerId = context.caller.claims.sub;
  if (!customerId) return undefined;
  const lookup = new GetCommand({
    TableName: context.env.TABLE,
    Key: { customerId, orderId: String(orderId) },
    ConsistentRead: true,
  });
  return (await table.send(lookup, { abortSignal: context.signal })).Item as Order | undefined;
}

export function countOf(sku: string, lines: Line[]): number {
  return lines.reduce((sum, line) => sum + (line.sku === sku ? line.count : 0), 0);
}

/** How many of an item were bought and have not been refunded. */
export function refundable(sku: string, { items, refunds }: Order): number {
  const refunded = refunds.flatMap(({ lines }) => lines);
  return countOf(sku, items) - countOf(sku, refunded);
}

/** Models misplace decimal points, so they are given money as it should be written. */
export function dollars(cents: number): string {
  return (cents / 100).toLocaleString("en-US", { style: "currency", currency: "USD" });
}
