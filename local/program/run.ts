import { fork } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { offlineAwsEnvironment } from "../account";
import { childScript, endWithUs } from "../child-script";
import { CannotRunError } from "../errors";
import type { LocalSetup } from "../setup";
import type { Config } from "./config";
import { answer, builtInLookups } from "./lookups";
import type { FromProgram, ProgramArguments, Registered } from "./messages";
import type { Project } from "./project";

const TIME_LIMIT_SECONDS = 180;

/** Of what the program prints, only the end is kept. */
const MAX_PRINTED_CHARACTERS = 100_000;

interface Program {
  project: Project;
  stack: string;
  region: string;
  config: Config;
  timeLimit?: number;
}

/** Runs the program in a child process, and answers its provider lookups. */
export async function runProgram(program: Program, setup: LocalSetup): Promise<Registered> {
  const { project, stack, region, timeLimit } = program;
  requirePulumi(project.workingDirectory);
  const lookups = { ...builtInLookups(region), ...setup.lookups };
  const args: ProgramArguments = { project: project.name, stack, region, entry: project.entry, timeLimit };
  const child = fork(await childScript(require.resolve("./child")), [JSON.stringify(args)], {
    cwd: project.workingDirectory,
    env: environmentOf(program),
    execArgv: [],
    stdio: ["ignore", "pipe", "pipe", "ipc"],
    timeout: TIME_LIMIT_SECONDS * 1000,
    killSignal: "SIGKILL",
  });
  endWithUs(child);
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream
      ?.setEncoding("utf8")
      .on("data", (text: string) => (printed = (printed + text).slice(-MAX_PRINTED_CHARACTERS)));
  }

  return new Promise<Registered>((resolve, reject) => {
    let registered: Registered | undefined;
    child.on("error", reject);
    child.on("message", (message: FromProgram) => {
      if (message.type === "lookup") answer(message, lookups).then((result) => child.send(result), reject);
      else if (message.type === "failed") reject(new CannotRunError(message.message));
      else registered = message;
    });
    child.on("close", (status, signal) => {
      const lines = printed.split("\n").filter((line) => line.trim() !== "");
      const ending = child.killed
        ? `did not finish in ${TIME_LIMIT_SECONDS} s. Does it leave a timer or a server running?`
        : `exited early, with ${signal ?? `status ${String(status)}`}.`;
      if (registered) resolve({ ...registered, notes: [...registered.notes, ...lines] });
      else reject(new CannotRunError([`The Pulumi program ${ending}`, ...lines].join("\n")));
    });
  }).finally(() => child.kill("SIGKILL"));
}

function requirePulumi(directory: string): void {
  try {
    createRequire(join(directory, "/")).resolve("@pulumi/pulumi");
  } catch {
    throw new CannotRunError(`@pulumi/pulumi is not installed in ${directory}. Run npm install there.`);
  }
}

function environmentOf({ project, region, config }: Program): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(AWS|PULUMI)_/.test(name));
  return {
    ...Object.fromEntries(inherited),
    ...offlineAwsEnvironment(region),
    PULUMI_CONFIG: JSON.stringify(config.values),
    PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(config.secretKeys),
    PULUMI_NODEJS_ROOT_DIRECTORY: project.directory,
    PULUMI_NODEJS_TYPESCRIPT: String(project.typescript),
    PULUMI_NODEJS_TSCONFIG_PATH: project.tsconfig,
    PULUMI_NODEJS_TRANSPILE_ONLY: "true",
  };
}
