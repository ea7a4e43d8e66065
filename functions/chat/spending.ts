import { randomUUID } from "node:crypto";
import { dayOf, keptPast } from "./allowances";
import type { Payer, Spending } from "./chat";
import { CostTally } from "./cost-tally";
import { logFailure } from "./log";
import type { Ticket } from "./requests";
import type { ChatOptions } from "./settings";
import { keyOf, type Table } from "./table";

/** The table counts in whole billionths of a dollar, so that its sums are exact. */
const unitsOf = (usd: number) => Math.round(usd * 1e9);

interface Account {
  key: string;
  cap: number;
  /** When its day ends. */
  until: number;
}

/** Keeps the day's cost of model calls, for each cap that is set. Only a stack with a cap bundles it. */
export function createSpending(table: Table, { limits, prices = [] }: ChatOptions): Spending {
  function accountOf({ callerId }: Ticket, payer: Payer): Account | undefined {
    const usd = limits[`${payer}UsdPerDay`];
    const { day, until } = dayOf(Date.now());
    const key = payer === "caller" ? keyOf("spent", day, callerId) : keyOf("spent", day);
    return usd === undefined ? undefined : { key, cap: unitsOf(usd), until };
  }

  /** Adds to one account what a turn has cost since the last write that worked. Writes go one at a time. */
  function biller(ticket: Ticket, { key, until }: Account) {
    let billed = 0;
    let writing = Promise.resolve();
    async function bill(total: number): Promise<void> {
      if (total <= billed) return;
      await table.update(key, {
        change: "ADD #units :units SET #billedBy = :token, #expiresAt = :ttl",
        // The SDK repeats a write whose answer was lost.
        condition: "attribute_not_exists(#billedBy) OR #billedBy <> :token",
        values: { units: total - billed, token: randomUUID(), ttl: keptPast(until) },
      });
      billed = total;
    }
    return (usd: number) =>
      (writing = writing
        .then(() => bill(unitsOf(usd)))
        .catch((error: unknown) => logFailure("spending", error, ticket.requestId)));
  }

  return {
    allowance(ticket, payer) {
      const account = accountOf(ticket, payer);
      if (!account) return undefined;
      return {
        async take() {
          const { units = 0 } = (await table.get<{ units?: number }>(account.key)) ?? {};
          return units < account.cap ? undefined : account.until;
        },
        giveBack: () => Promise.resolve(),
      };
    },

    meter(ticket) {
      const accounts = [accountOf(ticket, "caller"), accountOf(ticket, "stack")];
      const billers = accounts.flatMap((account) => (account ? biller(ticket, account) : []));
      const tally = new CostTally(prices);
      const billAll = () => Promise.all(billers.map((bill) => bill(tally.usd)));
      return {
        // Call by call, so that other turns meet the cap sooner, and a worker that dies leaves little uncounted.
        onEvent(event) {
          if (tally.add(event)) void billAll();
        },
        async close() {
          tally.endOpenCalls(Date.now());
          await billAll();
        },
      };
    },
  };
}
