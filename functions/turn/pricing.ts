import { baseModelId } from "../../bedrock/models";
import type { Emit } from "../protocol/events";
import { type Price, usdOf } from "../protocol/price";
import type { TurnOptions } from "./settings";

type PriceList = Pick<TurnOptions, "prices" | "onlyModel">;

/** Puts the model's price on each call's event, and the cost on its result's. */
export function withPrices(emit: Emit, list: PriceList): Emit {
  const byCall = new Map<string | undefined, Price | undefined>();
  return (happening, parent) => {
    if (happening.type === "modelCall") {
      const price = priceOf(happening.model, list);
      const id = emit({ ...happening, ...(price && { price }) }, parent);
      byCall.set(id, price);
      return id;
    }
    const price = byCall.get(parent);
    // A call with no tokens at all was not free: its usage went unreported.
    if (happening.type !== "modelResult" || !price || !Object.values(happening.usage).some(Boolean))
      return emit(happening, parent);
    return emit({ ...happening, usage: { ...happening.usage, usd: usdOf(happening.usage, price) } }, parent);
  };
}

function priceOf(named: string | undefined, { prices = {}, onlyModel }: PriceList): Price | undefined {
  const model = onlyModel ?? named;
  if (model === undefined) return undefined;
  if (Object.hasOwn(prices, model)) return prices[model];
  // A Bedrock agent's trace may name the model behind an inference profile.
  return Object.entries(prices).find(([id]) => baseModelId(id) === model)?.[1];
}
