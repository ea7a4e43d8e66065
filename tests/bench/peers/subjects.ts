import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundleHandler } from "../../../components/bundle/bundle";
import { ownModule } from "../../../components/bundle/from-module";
import { offlineAwsEnvironment } from "../../../local/account";
import { agentsOf } from "../../../local/agents";
import { unpack } from "../../../local/lambda/archive";
import { environmentOf } from "../../../local/lambda/environment";
import { AWS_TYPES, descendantsOf, ofType } from "../../../local/resource";
import type { Stack } from "../../../local/stack";
import { TOOL_CACHE } from "../../tools/cache";
import type { Bundle } from "./hosted";
import { INSTRUCTION, MODEL } from "./scenario";

/** One library's agent. Only ours has its tool in a function of its own. */
export interface Subject {
  name: string;
  turn: Bundle;
  tool?: Bundle;
}

const INSTALL_MS = 180_000;

const manifestOf = (folder: string) =>
  JSON.parse(readFileSync(join(__dirname, folder, "package.json"), "utf8"));

/** The peers need Node 22, so all three run on that or later. */
export function modernNode(): string {
  if (parseInt(process.versions.node) >= 22) return process.execPath;
  const cached = join(TOOL_CACHE, "node24", "bin", "node");
  if (existsSync(cached)) return cached;
  throw new Error("The peers need Node 22 or later. Run this benchmark on one.");
}

/** Installs what the lock names, unless that is there already. */
export function installPeers(): void {
  const [lock, installed] = [
    readFileSync(join(__dirname, "package-lock.json"), "utf8"),
    join(__dirname, "node_modules", ".installed"),
  ];
  if (existsSync(installed) && readFileSync(installed, "utf8") === lock) return;
  console.error(`Installing the peers into ${__dirname}. This happens once.`);
  execFileSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"], {
    cwd: __dirname,
    timeout: INSTALL_MS,
  });
  writeFileSync(installed, lock);
}

const PEERS = [
  { label: "AI SDK", module: "ai-sdk", dependency: "ai" },
  { label: "Strands", module: "strands", dependency: "@strands-agents/sdk" },
];

/** The peers, through the bundler that makes our own functions. Given one of ours, they keep history in its table. */
export function peerSubjects(folder: string, beside?: Subject): Promise<Subject[]> {
  const { HISTORY_TABLE, AWS_ENDPOINT_URL } = beside?.turn.env ?? {};
  const env = { ...offlineAwsEnvironment("us-east-1", "local"), HISTORY_TABLE, AWS_ENDPOINT_URL };
  const createHistory = beside
    ? ownModule("tests/bench/peers/stored-history", "storedHistory")
    : ownModule("tests/bench/peers/history-in-memory", "historyInMemory");
  const options = { model: MODEL, instruction: INSTRUCTION, createHistory };
  return Promise.all(
    PEERS.map(async ({ label, module, dependency }) => {
      const file = join(folder, `${module}-${createHistory.exportName}.js`);
      const factory = { module: `tests/bench/peers/${module}`, name: "createHandler" };
      writeFileSync(file, await bundleHandler({ label, factory, options }));
      const { version } = manifestOf(join("node_modules", dependency));
      return { name: `${label} ${version}`, turn: { file, env } };
    }),
  );
}

/** One of the stack's agents, in the archives that would be deployed. `endpoint` serves its history table. */
export function ourSubject(
  folder: string,
  name: string,
  agentName: string,
  stack: Stack,
  endpoint: string,
): Subject {
  const { resources, workingDirectory } = stack;
  const agent = agentsOf(resources).find((each) => each.name === agentName)!;
  const functions = ofType(
    descendantsOf(
      resources,
      resources.find(({ urn }) => urn === agent.urn)!,
    ),
    AWS_TYPES.function,
  );
  const [turn, tool] = [true, false].map((isTurn): Bundle => {
    const fn = functions.find(
      ({ outputs }) => agent.turnFunctionArn.startsWith(String(outputs.arn)) === isTurn,
    )!;
    unpack(fn.props.code, join(folder, fn.name), workingDirectory);
    return { file: join(folder, fn.name, "index.js"), env: environmentOf(fn, stack, endpoint, false) };
  });
  return { name, turn, tool };
}
