import { COMMANDS, outputOf } from "../../released/commands";
import { assertKept, fixture } from "../../released/fixture";
import { ROOT } from "../../support/command";

describe("the commands, as released", () => {
  for (const name of Object.keys(COMMANDS)) {
    it(`keep the output and exit status of ${name}`, async () => {
      assertKept(await outputOf(ROOT, name), fixture("commands")[name]);
    });
  }
});
