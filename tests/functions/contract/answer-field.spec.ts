import assert from "node:assert/strict";
import { z } from "zod";
import { checkContract } from "../../../functions/contract/check";

const answer = ' Use "C:\\new" & {this}.\n';
const contract = {
  schema: z.object({ say: z.string().max(80), orders: z.array(z.string()) }),
  answerField: "say",
  fallback: (say: string) => ({ say, orders: [] as string[] }),
};

describe("the answer field", () => {
  for (const output of ['{"orders":["A1"]}', '{"say":7,"orders":["A1"]}']) {
    it(`holds the answer word for word beside ${output}`, async () => {
      const { reply, text, outcome } = await checkContract(contract, output, { answer });
      assert.deepEqual([reply, text, outcome], [{ say: answer, orders: ["A1"] }, answer, "valid"]);
    });
  }

  it("is a whole reply where there is no other field", async () => {
    const only = { ...contract, schema: z.object({ say: z.string() }) };
    const { reply, outcome } = await checkContract(only, "{}", { answer });
    assert.deepEqual([reply, outcome], [{ say: answer }, "valid"]);
  });

  it("is the fallback's text, whatever the formatter wrote", async () => {
    const { reply, outcome } = await checkContract(contract, '{"message":"Other","orders":[', { answer });
    assert.deepEqual([reply, outcome], [{ say: answer, orders: [] }, "fallback"]);
  });

  it("must fit the schema, be there, and hold no reasoning", async () => {
    for (const unfit of ["x".repeat(81), "", undefined, "<think>Hm</think>Hi"])
      assert.equal((await checkContract(contract, '{"orders":[]}', { answer: unfit })).outcome, "fallback");
  });

  it("can be changed by the review hook, unless the contract keeps it", async () => {
    const review = () => ({ say: "Changed", orders: [] });
    const reviewed = async (reviewKeepsAnswer: boolean) =>
      (await checkContract({ ...contract, review, reviewKeepsAnswer }, '{"orders":["A1"]}', { answer }))
        .reply;
    assert.deepEqual(await reviewed(false), { say: "Changed", orders: [] });
    assert.deepEqual(await reviewed(true), { say: answer, orders: [] });
  });
});
