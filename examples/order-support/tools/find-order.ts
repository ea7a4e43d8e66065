import type { ToolHandler } from "bedrock-stages/runtime";
import { dollars, NO_SUCH_ORDER, ownOrder, refundable } from "./orders";

export const findOrder: ToolHandler<{ orderId: number }, "TABLE", "carrierKey"> = async (args, context) => {
  const order = await ownOrder(args.orderId, context);
  if (!order) return NO_SUCH_ORDER;

  const { orderId, status, parcelId } = order;
  const items = order.items.map(({ sku, count, centsEach }) => ({
    sku,
    count,
    priceEach: dollars(centsEach),
    refundable: refundable(sku, order),
  }));
  const parcel = parcelId && (await track(parcelId, context.secrets.carrierKey, context.signal));
  return { orderId, status, items, parcel };
};

async function track(parcelId: string, key: string, signal: AbortSignal): Promise<string> {
  const url = `https://carrier.example.com/parcels/${encodeURIComponent(parcelId)}`;
  const response = await fetch(url, { headers: { authorization: `Bearer ${key}` }, signal });
  return response.ok ? response.text() : "Tracking is unavailable";
}
