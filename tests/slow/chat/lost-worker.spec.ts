import assert from "node:assert/strict";
import { mock } from "node:test";
import { deployLocally } from "../../../local/deployment";
import { Worker, type Job } from "../../../local/lambda/worker";
import { scripted } from "../../../local/models/scripted";
import { standIn } from "../../../local/models/stand-in/stand-in";
import { chatUrlOf, gate, LEDGER, message, openSocket, tillStack } from "./support";

describe("a turn whose worker dies while the model thinks", () => {
  afterEach(() => mock.restoreAll());

  it("does not write after the message has been sent again", async () => {
    const runs = mock.method(Worker.prototype, "run");
    const runWith = (member: string) =>
      runs.mock.calls.find(({ arguments: [job] }) => member in JSON.parse((job as Job).payload))!;
    const charge = { tool: "charge", input: { order: "A1" } };
    const [thinking, writes] = [gate(), [] as string[]];
    const deployment = await deployLocally(await tillStack("converse"));
    deployment.stub({
      model: scripted(
        { orchestration: [async () => (await thinking.pass(), charge), charge, "Done"] },
        standIn(),
      ),
      services: {
        [LEDGER]: async (request) => (writes.push(await request.text()), new Response("Charged.")),
      },
    });
    const { socket, exchange } = await openSocket(chatUrlOf(deployment, "alice"));
    try {
      const first = exchange(message("Charge A1"));
      await thinking.reached;
      (runWith("ticket").this as Worker).stop({ errorType: "Runtime.ExitError", errorMessage: "Killed." });
      assert.equal((await first).at(-1).code, "failed");
      assert.equal((await exchange(message("Charge A1"))).at(-1).text, "Done");
      thinking.open();
      await runWith("message").result;
      assert.deepEqual(writes, ["A1"]);
    } finally {
      socket.close();
      await deployment.close();
    }
  });
});
