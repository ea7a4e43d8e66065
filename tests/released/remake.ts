// Records the fixtures with the released code:
//   node -r ts-node/register/transpile-only tests/released/remake.ts CHECKOUT_OF_THE_RELEASE
import "../setup";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fixturePath } from "./fixture";
import { INVOCATIONS, observeTurn, RUNTIMES, streamedLines, TURNS } from "./turns";

const release = resolve(process.argv[2]);
const released = (path: string) => import(join(release, path));

const save = (name: string, value: object) =>
  writeFileSync(fixturePath(name), `${JSON.stringify(value, null, 1)}\n`);

async function remake() {
  const { evaluateStack } = await released("local/stack");
  const shop = await evaluateStack({ directory: join(release, "tests/support/shop") });
  const stack = (await released("local/test-stack")).testStack(shop);
  const deployment = await (await released("local/deployment")).deployLocally(shop);
  const [turns, lines] = [{}, {}];
  for (const agent of RUNTIMES) {
    for (const name of Object.keys(TURNS))
      turns[`${name} on ${agent}`] = await observeTurn(stack, agent, name);
    const { turnFunctionArn } = deployment.agents.find(({ name }) => name === agent);
    for (const [name, request] of Object.entries(INVOCATIONS))
      lines[`${name} on ${agent}`] = await streamedLines(deployment.endpoint, turnFunctionArn, request);
  }
  await Promise.all([stack.close(), deployment.close()]);
  save("turns", turns);
  save("lines", lines);
}

void remake();
