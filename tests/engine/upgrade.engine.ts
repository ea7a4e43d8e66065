import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { needsReleasedCommit, releasedCheckout } from "../released/checkout";
import { Scratch } from "../tools/checkout";
import { PulumiStack } from "../tools/pulumi-stack";
import { WITH_PACK } from "./news-stack";
import { lacking, releaseBehind } from "./release";

/** What holds data, or has an id or address that others keep. */
const LASTING = /:(AgentAgent|AgentAgentAlias|Alias|Table|Api|Stage|Guardrail)$/;

for (const [name, runtime] of [
  ["prod", "classic"],
  ["prod", "converse"],
  ["dev", "converse"],
]) {
  describe(`${name} on ${runtime}, deployed by the release`, () => {
    const scratch = new Scratch();
    before(needsReleasedCommit);
    after(() => scratch.remove());

    it("takes today's code with no agent, alias, table or API replaced", async () => {
      const release = await releasedCheckout(scratch);
      const stack = await PulumiStack.init(scratch, release, name);
      stack.configure("runtime", runtime);
      await stack.up();
      const { agentVersion, ...addresses } = await stack.outputs();
      assert.ok(stack.account.all().filter(({ type }) => LASTING.test(type)).length >= 4);

      stack.directory = await scratch.checkout();
      cpSync(join(release, `Pulumi.${name}.yaml`), join(stack.directory, `Pulumi.${name}.yaml`));
      const { operations } = await stack.up(...WITH_PACK);

      assert.ok(operations.some(({ verb }) => verb === "update"));
      assert.deepEqual(
        operations.filter(({ verb, type }) => verb !== "update" && LASTING.test(type)),
        [],
      );
      const outputs = await stack.outputs();
      for (const [key, value] of Object.entries(addresses)) assert.equal(outputs[key], value, key);
      assert.deepEqual(lacking(stack.account, releaseBehind(stack.account, outputs.turnFunctionArn)), []);
    });
  });
}
