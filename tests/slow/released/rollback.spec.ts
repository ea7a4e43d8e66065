import assert from "node:assert/strict";
import { deployLocally } from "../../../local/deployment";
import { needsReleasedCommit, releasedCheckout, stackIn } from "../../released/checkout";
import { assertContinues, FIND_ORDER, HISTORY_TABLE, say, writeHistory } from "../../released/history";
import { tableOf } from "../../released/tables";
import { shopStack } from "../../support/shop";
import { Scratch } from "../../tools/checkout";

describe("after a rollback, the released code", () => {
  const scratch = new Scratch();
  let release: Awaited<ReturnType<typeof stackIn>>;
  let today: any, rolledBack: any;

  before(needsReleasedCommit);
  before(async () => (release = await stackIn(await releasedCheckout(scratch), "tests/support/shop")));
  after(() => scratch.remove());
  beforeEach(async () => {
    [today, rolledBack] = [await deployLocally(await shopStack()), await release.deploy()];
    await writeHistory(today);
  });
  afterEach(() => Promise.all([today.close(), rolledBack.close()]));

  async function rollBack() {
    const items = await tableOf(today.endpoint, (await shopStack()).resources, HISTORY_TABLE).items();
    await tableOf(rolledBack.endpoint, release.stack.resources, HISTORY_TABLE).restore(items);
  }

  it("continues a conversation that today's code wrote, with its history and memory", async () => {
    await rollBack();
    await assertContinues(rolledBack);
  });

  it("continues one whose last turn failed in a tool call", async () => {
    const tools = { findOrder: () => Promise.reject(new Error("out of order")) };
    const { end } = await say(today, { message: "Look again" }, { orchestration: [FIND_ORDER] }, { tools });
    assert.equal(end.type, "error");
    await rollBack();
    await assertContinues(rolledBack);
  });
});
