// Records the fixtures with the released commit:
//   node -r ts-node/register/transpile-only tests/released/remake.ts
import "../setup";
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { format } from "prettier";
import { Scratch } from "../tools/checkout";
import { releasedCheckout, stackIn } from "./checkout";
import { COMMANDS, outputOf } from "./commands";
import { readConfigs } from "./config";
import { fixturePath } from "./fixture";
import { CHAT_TABLE, exchange } from "./frames";
import { HISTORY_TABLE, writeHistory } from "./history";
import { compile, flagsOf, PROGRAM, rulesOf, urnsOf } from "./names";
import { tableOf } from "./tables";
import { INVOCATIONS, observeTurn, RUNTIMES, streamedLines, TURNS } from "./turns";

async function save(name: string, value: object) {
  writeFileSync(fixturePath(name), await format(JSON.stringify(value), { parser: "json", printWidth: 200 }));
}

async function recordShop(release: string) {
  const shop = await stackIn(release, "tests/support/shop");
  const stack = (await import(join(release, "local/test-stack"))).testStack(shop.stack);
  const [invoked, talkedTo] = [await shop.deploy(), await shop.deploy()];
  const [turns, lines] = [{}, {}];
  for (const agent of RUNTIMES) {
    for (const name of Object.keys(TURNS))
      turns[`${name} on ${agent}`] = await observeTurn(stack, agent, name);
    const { turnFunctionArn } = invoked.agents.find(({ name }) => name === agent);
    for (const [name, request] of Object.entries(INVOCATIONS))
      lines[`${name} on ${agent}`] = await streamedLines(invoked.endpoint, turnFunctionArn, request);
  }
  await save("turns", turns);
  await save("lines", lines);
  await writeHistory(talkedTo);
  await save("history-items", await tableOf(talkedTo.endpoint, shop.stack.resources, HISTORY_TABLE).items());
  await Promise.all([stack.close(), invoked.close(), talkedTo.close()]);
}

async function recordStacks(release: string) {
  const [urns, frames] = [{ program: urnsOf((await stackIn(release, PROGRAM)).stack) }, {}];
  for (const runtime of RUNTIMES) {
    const { stack, deploy } = await stackIn(release, ".", { stack: "prod", config: { runtime } });
    const deployment = await deploy();
    urns[runtime] = urnsOf(stack);
    frames[runtime] = await exchange(deployment);
    await save("chat-items", await tableOf(deployment.endpoint, stack.resources, CHAT_TABLE).items());
    await deployment.close();
  }
  await save("urns", urns);
  await save("frames", frames);
}

async function remake(release: string) {
  const { faults, exports } = compile(release);
  assert.equal(faults, "");
  await save("names", { exports, flags: await flagsOf(release), rules: await rulesOf(release) });
  await save("config", readConfigs((await import(join(release, "components/news/config"))).parseNewsConfig));
  const outputs = {};
  for (const name of Object.keys(COMMANDS)) outputs[name] = await outputOf(release, name);
  await save("commands", outputs);
  await recordShop(release);
  await recordStacks(release);
}

const scratch = new Scratch();
void releasedCheckout(scratch)
  .then(remake)
  .finally(() => scratch.remove());
