import assert from "node:assert/strict";
import type { Expectation, Matcher } from "../../../cli/eval/cases/schema";
import { unmetExpectations } from "../../../cli/eval/unmet-expectations";
import { memberAt, satisfies } from "../../../cli/eval/match";
import { call, observed } from "./observed";

describe("a matcher", () => {
  const table: [Matcher, fits: unknown[], misses: unknown[]][] = [
    [{ equals: 7 }, [7], ["7", 8, undefined]],
    [{ equals: [] }, [[]], ["[]", [1]]],
    [{ equals: null }, [null], [undefined]],
    [{ oneOf: ["a", 1] }, ["a", 1], ["A"]],
    [{ contains: ["moon", "Mars"] }, ["Moon and mars", ["moon", "mars"]], ["Moon", undefined]],
    [{ matches: "^a.*z$" }, ["A\nz"], ["za"]],
    [{ matches: "^$" }, [""], [undefined]],
    [{ min: 0, max: 100 }, [0, 100], [-1, 101, "50", null, undefined]],
    [{ minLength: 1, maxLength: 2 }, ["a", [1, 2]], ["", [1, 2, 3], 12, undefined]],
    [{ type: "object" }, [{}], [[], null]],
    [{ present: false }, [undefined], [null, ""]],
    [{ not: { contains: ["x"] } }, ["y", undefined], ["X"]],
  ];
  for (const [matcher, fits, misses] of table) {
    it(JSON.stringify(matcher), () => {
      assert.deepEqual(
        [...fits, ...misses].filter((value) => satisfies(value, matcher)),
        fits,
      );
    });
  }

  it("reads a tool's argument as the text that it is", () => {
    assert.ok(satisfies("7", { equals: 7, min: 7 }, true));
    assert.ok(!satisfies("", { max: 7 }, true));
  });

  it("follows a path through own members only", () => {
    assert.deepEqual(
      ["a.0.b", "a.1.b", "constructor"].map((path) => memberAt({ a: [{ b: 1 }] }, path)),
      [1, undefined, undefined],
    );
  });
});

describe("judging a turn", () => {
  const turn = observed({
    steps: [
      call("find", { id: "7", all: "true" }),
      call("find", { all: "true", id: "7" }),
      call("cancel", { id: "8" }),
    ],
    outcome: "mended",
    reasons: ["orders was text"],
    reply: { orders: ["7"] },
    text: "Done.",
    counts: { Dropped: 2 },
  });
  const exactly = (count: number) => ({ min: count, max: count });

  const table: [met: Expectation, missed: Expectation, message: RegExp][] = [
    [
      { tool: "find" },
      { tool: "refund" },
      /at least 1 call to refund, got 0\. Calls made: find\(all: "true", id: "7"\), cancel/,
    ],
    [{ calls: exactly(3) }, { calls: { max: 2 } }, /at most 2 calls to any tool, got 3/],
    [
      { tool: "cancel", with: { id: { equals: 8 } } },
      { tool: "find", with: { id: { equals: 8 } } },
      /to find with id: 8, got 0/,
    ],
    [{ repeatedCalls: exactly(1) }, { repeatedCalls: exactly(0) }, /0 repeated calls, got 1/],
    [{ asksUser: false }, { asksUser: true }, /a question to the user, got none/],
    [{ outcome: ["valid", "mended"] }, { outcome: ["valid"] }, /outcome valid, got mended: orders was text/],
    [
      { text: { contains: ["done"] } },
      { text: { not: { maxLength: 9 } } },
      /the text: not \(maxLength 9\), got "Done\."/,
    ],
    [
      { reply: { "orders.0": { equals: "7" } } },
      { reply: { total: { min: 0 } } },
      /reply\.total: min 0, got nothing/,
    ],
    [{ counts: { Other: { equals: 0 } } }, { counts: { Dropped: { equals: 0 } } }, /Dropped: 0, got 2/],
  ];
  for (const [met, missed, message] of table) {
    it(`passes ${JSON.stringify(met)} and fails ${JSON.stringify(missed)}`, () => {
      assert.deepEqual(unmetExpectations(met, turn), []);
      assert.match(unmetExpectations(missed, turn).join(), message);
    });
  }

  it("holds a turn to its citations and its approvals", () => {
    const sources = [{ uri: "s3://policies/warranty.txt", text: "Two years." }, { text: "No address." }];
    const cited = observed({
      citations: [{ text: "It lasts two years.", sources }],
      askedToApprove: ["refund"],
    });
    const wanted = { citations: { min: 1 }, cites: [{ contains: ["warranty"] }], asksApproval: true };
    assert.deepEqual(unmetExpectations(wanted, cited), []);
    assert.deepEqual(unmetExpectations(wanted, observed()), [
      "Expected a call to wait for approval, and none did",
      "Expected at least 1 citation, got 0",
      'Expected a cited source: contains ["warranty"], got none',
    ]);
    assert.deepEqual(unmetExpectations({ cites: [{ equals: "s3://other" }], asksApproval: false }, cited), [
      "Expected no call to wait for approval, and refund did",
      'Expected a cited source: "s3://other", got ["s3://policies/warranty.txt"]',
    ]);
  });

  it("holds a raw reply to its fields, since it has no outcome", () => {
    const raw = observed({ outcome: "text", reply: "```json\n{}\n```", counts: undefined });
    assert.deepEqual(unmetExpectations({ outcome: ["valid"], counts: { Dropped: { equals: 1 } } }, raw), []);
    assert.match(unmetExpectations({ outcome: ["refused"] }, raw).join(), /got text/);
    assert.match(
      unmetExpectations({ reply: { a: { present: false } } }, raw).join(),
      /Expected a JSON reply/,
    );
  });
});
