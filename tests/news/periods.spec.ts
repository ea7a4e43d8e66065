import assert from "node:assert/strict";
import { periodAttributes, periodsIn } from "../../news/periods";

const WEDNESDAY = "2026-03-18";

describe("the periods that a message names", () => {
  const periods: [message: string, ...days: string[]][] = [
    ["The LATEST on rates", "03-11 03-18"],
    ["The latest from yesterday", "03-17 03-17"],
    ["the day before yesterday", "03-16 03-16"],
    ["this week against last week", "03-16 03-18", "03-09 03-15"],
    ["in the last week", "03-11 03-18"],
    ["over the weekend", "03-14 03-15"],
    ["the past three days", "03-15 03-18"],
    ["the last 2 weeks", "03-04 03-18"],
    ["5 days ago", "03-13 03-13"],
    ["last month", "02-01 02-28"],
    ["since Monday", "03-16 03-18"],
    ["last Wednesday", "03-11 03-11"],
    ["What is a weekday?"],
  ];
  for (const [message, ...days] of periods) {
    it(`are ${days.join(" and ") || "none"} in "${message}"`, () =>
      assert.deepEqual(
        periodsIn(message, WEDNESDAY).map(({ from, to }) => `${from} ${to}`.replaceAll("2026-", "")),
        days,
      ));
  }

  it("count from the user's own day", async () => {
    const turn = { message: "Today?", now: new Date("2026-12-31T20:00:00Z"), timeZone: "Pacific/Auckland" };
    assert.match((await periodAttributes(turn as never)).today, /"from": "2027-01-01", "to": "2027-01-01"/);
  });
});
