import { UpdateCommand } from "@aws-sdk/lib-dynamodb";
import type { ToolHandler } from "bedrock-stages/runtime";
import { countOf, dollars, type Line, NO_SUCH_ORDER, ownOrder, refundable, table } from "./orders";

/**
 * Records a refund on its order, for the payment system to pay. An approval shows that the customer wants it,
 * and not that they are owed it, so the counts and the prices come from the order.
 */
export const refund: ToolHandler<{ orderId: number; lines: Line[] }, "TABLE", never> = async (
  args,
  context,
) => {
  const order = await ownOrder(args.orderId, context);
  if (!order) return NO_SUCH_ORDER;
  const { customerId, orderId, items, refunds } = order;
  const { lines } = args;

  // A call whose result was lost comes again under the same key.
  const key = context.idempotencyKey;
  const earlier = refunds.find((each) => each.key === key);
  if (earlier) return { orderId, refunded: dollars(earlier.cents) };

  const excess = lines.find(({ sku }) => countOf(sku, lines) > refundable(sku, order));
  if (excess)
    return `Nothing was refunded: the order has ${refundable(excess.sku, order)} × ${excess.sku} left to refund.`;

  const cents = items.reduce((sum, { sku, centsEach }) => sum + centsEach * countOf(sku, lines), 0);
  const update = new UpdateCommand({
    TableName: context.env.TABLE,
    Key: { customerId, orderId },
    UpdateExpression: "SET refunds = list_append(refunds, :added)",
    // Of two refunds at once, one fails here, so nothing is paid for twice.
    ConditionExpression: "size(refunds) = :seen",
    ExpressionAttributeValues: { ":added": [{ key, lines, cents }], ":seen": refunds.length },
  });
  await table.send(update, { abortSignal: context.signal });
  return { orderId, refunded: dollars(cents) };
};
