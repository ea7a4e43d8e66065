import { fork, type ChildProcess } from "node:child_process";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { join } from "node:path";
import { childScript, endWithUs } from "../child-script";
import { CannotRunError } from "../errors";
import type { Project } from "./project";

/** Of what the program prints, only the end is kept. */
const MAX_PRINTED_CHARACTERS = 100_000;

/** A process that runs one program, once. */
export interface ProgramProcess {
  child: ChildProcess;
  printed: string;
  wasStartedAhead: boolean;
}

let spare: (ProgramProcess & { launch: string }) | undefined;

/** Starts the process for this project's next run, so that it has loaded Pulumi by then. */
export async function startAhead(project: Project): Promise<void> {
  const script = await childScript(require.resolve("./child"));
  const launch = JSON.stringify(launchOptions(project));
  if (spare?.launch === launch && spare.child.connected) return;
  spare?.child.kill("SIGKILL");
  spare = Object.assign(start(script, project), { launch, wasStartedAhead: true });
  keepUsAlive(spare.child, "unref");
}

/** The process that was started ahead, if it suits this project, or else a new one. */
export async function processFor(project: Project): Promise<ProgramProcess> {
  if (!spare?.child.connected || spare.launch !== JSON.stringify(launchOptions(project)))
    return newProcess(project);
  const taken = spare;
  spare = undefined;
  keepUsAlive(taken.child, "ref");
  return taken;
}

export async function newProcess(project: Project): Promise<ProgramProcess> {
  return start(await childScript(require.resolve("./child")), project);
}

function start(script: string, project: Project): ProgramProcess {
  requirePulumi(project.workingDirectory);
  const child = fork(script, {
    ...launchOptions(project),
    execArgv: [],
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  endWithUs(child);
  const started = { child, printed: "", wasStartedAhead: false };
  const keep = (text: string) => (started.printed = (started.printed + text).slice(-MAX_PRINTED_CHARACTERS));
  for (const stream of [child.stdout, child.stderr]) stream?.setEncoding("utf8").on("data", keep);
  child.on("error", ({ message }) => keep(message));
  return started;
}

function keepUsAlive(child: ChildProcess, how: "ref" | "unref"): void {
  for (const handle of [child, child.channel, child.stdout as Socket | null, child.stderr as Socket | null])
    handle?.[how]();
}

function requirePulumi(directory: string): void {
  try {
    createRequire(join(directory, "/")).resolve("@pulumi/pulumi");
  } catch {
    throw new CannotRunError(`@pulumi/pulumi is not installed in ${directory}. Run npm install there.`);
  }
}

function launchOptions(project: Project): { cwd: string; env: NodeJS.ProcessEnv } {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(AWS|PULUMI)_/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    PULUMI_NODEJS_ROOT_DIRECTORY: project.directory,
    PULUMI_NODEJS_TYPESCRIPT: String(project.typescript),
    PULUMI_NODEJS_TSCONFIG_PATH: project.tsconfig,
    PULUMI_NODEJS_TRANSPILE_ONLY: "true",
  };
  return { cwd: project.workingDirectory, env };
}
