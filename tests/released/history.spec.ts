import { deployLocally } from "../../local/deployment";
import { shopStack } from "../support/shop";
import { fixture } from "./fixture";
import { assertContinues, HISTORY_TABLE } from "./history";
import { tableOf } from "./tables";

describe("history and memory that the release wrote", () => {
  it("open whole", async () => {
    const stack = await shopStack();
    const deployment = await deployLocally(stack);
    try {
      await tableOf(deployment.endpoint, stack.resources, HISTORY_TABLE).restore(fixture("history-items"));
      await assertContinues(deployment);
    } finally {
      await deployment.close();
    }
  });
});
