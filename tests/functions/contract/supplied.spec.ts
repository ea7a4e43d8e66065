import assert from "node:assert/strict";
import * as z from "zod";
import { checkContract } from "../../../functions/contract/check";
import type { Contract } from "../../../functions/contract/contract";
import { partialReply } from "../../../functions/contract/partial-reply";

const schema = z.object({ message: z.string(), ids: z.array(z.int()), state: z.enum(["found", "none"]) });
type Reply = z.infer<typeof schema>;

const contract: Contract<Reply> = {
  schema,
  supplied: { ids: ({ toolResults }) => toolResults.flatMap(({ result }) => result as number[]) },
  corrected: { state: (written, { toolResults }) => (toolResults.length > 0 ? written : "none") },
  fallback: (message) => ({ message, ids: [], state: "none" }),
};
const OUTPUT = '{"message": "Here.", "ids": [99], "state": "found"}';

const check = (results: unknown[], change: Partial<Contract<Reply>> = {}) =>
  checkContract({ ...contract, ...change }, OUTPUT, {
    toolResults: results.map((result) => ({ tool: "find", arguments: {}, result })),
  });

describe("fields that code supplies or corrects", () => {
  it("take the place of what the model wrote, and the reply is still valid", async () => {
    const [found, none] = [await check([[1], [2]]), await check([])];
    assert.deepEqual(
      [found.outcome, found.reply],
      ["valid", { message: "Here.", ids: [1, 2], state: "found" }],
    );
    assert.deepEqual([none.outcome, none.reply], ["valid", { message: "Here.", ids: [], state: "none" }]);
  });

  it("are what the review hook sees", async () => {
    const review = (reply: Reply) => ({ ...reply, message: `${reply.state}: ${reply.ids.length}` });
    assert.equal((await check([], { review })).reply.message, "none: 0");
  });

  it("are held to the schema, and leave the tool's result as it was", async () => {
    const result = [1, "2"];
    const { outcome, reply } = await check([result], { supplied: { ids: () => result as number[] } });
    assert.deepEqual([outcome, reply.ids, result], ["mended", [1, 2], [1, "2"]]);
  });

  const faults: [Partial<Contract<Reply>>, RegExp][] = [
    [{ supplied: { ids: () => assert.fail("secret") } }, /^a supplied field threw$/],
    [{ corrected: { state: () => assert.fail("secret") } }, /^a corrected field threw/],
    [{ corrected: { state: () => "other" as never } }, /fails the schema$/],
  ];
  for (const [change, reason] of faults) {
    it(`cause a fallback that the model is not blamed for: ${reason.source}`, async () => {
      const { outcome, reply, reasons, feedback } = await check([], change);
      assert.deepEqual([outcome, reply.message, feedback], ["fallback", "Here.", undefined]);
      assert.match(reasons.join(), reason);
    });
  }

  it("are never drafted from the model's words", () =>
    assert.deepEqual(partialReply(contract, OUTPUT), { message: "Here." }));
});
