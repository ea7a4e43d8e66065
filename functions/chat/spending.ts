import { randomUUID } from "node:crypto";
import { dayOf, keptPast } from "./allowances";
import type { Spending } from "./chat";
import { CostTally } from "./cost-tally";
import { logFailure } from "./log";
import type { Ticket } from "./requests";
import type { ChatOptions } from "./settings";
import { keyOf, type Table } from "./table";

/** The table counts in whole billionths of a dollar, so that its sums are exact. */
const UNITS_A_DOLLAR = 1e9;

interface Account {
  key: string;
  usdPerDay: number;
  message: string;
}

/** Keeps the day's cost of model calls, for each cap that is set. Only a stack with a cap bundles it. */
export function createSpending(table: Table, { limits, prices = [] }: ChatOptions): Spending {
  function accountsOf({ callerId }: Ticket, day: number): Account[] {
    const whose = [
      { key: keyOf("spent", callerId, day), usdPerDay: limits.callerUsdPerDay, has: "You have reached your" },
      { key: keyOf("spent", day), usdPerDay: limits.stackUsdPerDay, has: "This service has reached its" },
    ];
    // The amount is the operator's business, and a message is shown to the user.
    return whose.flatMap(({ key, usdPerDay, has }) =>
      usdPerDay === undefined
        ? []
        : { key, usdPerDay, message: `${has} spending limit for the day. Try again after midnight UTC.` },
    );
  }

  /** Adds to one account what a turn has cost since the last write that worked. Writes go one at a time. */
  function biller(ticket: Ticket, { key }: Account, until: number) {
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
        .then(() => bill(Math.round(usd * UNITS_A_DOLLAR)))
        .catch((error: unknown) => logFailure("spending", error, ticket.requestId)));
  }

  return {
    async capReached(ticket) {
      const { day, until } = dayOf(Date.now());
      for (const { key, usdPerDay, message } of accountsOf(ticket, day)) {
        const { units = 0 } = (await table.get<{ units?: number }>(key)) ?? {};
        if (units >= Math.round(usdPerDay * UNITS_A_DOLLAR)) return { message, until };
      }
      return undefined;
    },

    meter(ticket) {
      const { day, until } = dayOf(Date.now());
      const billers = accountsOf(ticket, day).map((account) => biller(ticket, account, until));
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
