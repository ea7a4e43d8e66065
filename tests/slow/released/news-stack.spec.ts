import { stackIn } from "../../released/checkout";
import { assertKept, assertNoneLost, fixture } from "../../released/fixture";
import { CHAT_TABLE, exchange, RESUME } from "../../released/frames";
import { urnsOf } from "../../released/names";
import { tableOf } from "../../released/tables";
import { RUNTIMES } from "../../released/turns";
import { ROOT } from "../../support/command";

for (const runtime of RUNTIMES) {
  describe(`the prod stack on ${runtime}, as released`, () => {
    const frames = fixture("frames")[runtime];
    let prod: Awaited<ReturnType<typeof stackIn>>;
    let deployment: any;
    before(async () => (prod = await stackIn(ROOT, ".", { stack: "prod", config: { runtime } })));
    beforeEach(async () => (deployment = await prod.deploy()));
    afterEach(() => deployment.close());

    it("keeps every URN", () => assertNoneLost(urnsOf(prod.stack), fixture("urns")[runtime]));

    it("answers each frame with the same frames", async () => assertKept(await exchange(deployment), frames));

    it("resumes a request from the items that the release stored", async () => {
      await tableOf(deployment.endpoint, prod.stack.resources, CHAT_TABLE).restore(fixture("chat-items"));
      assertKept((await exchange(deployment, { resume: RESUME })).resume, frames.resume);
    });
  });
}
