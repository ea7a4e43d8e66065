import { CannotRunError } from "../errors";
import type { Lookup, LocalSetup } from "../setup";
import type { Config } from "./config";
import { answer, builtInLookups } from "./lookups";
import type { FromProgram, ProgramArguments, Registered } from "./messages";
import { newProcess, processFor, type ProgramProcess } from "./process";
import type { Project } from "./project";

const TIME_LIMIT_SECONDS = 180;

interface Program {
  project: Project;
  stack: string;
  region: string;
  config: Config;
  timeLimit?: number;
}

/** Runs the program in a child process, and answers its provider lookups. */
export async function runProgram({ project, ...program }: Program, setup: LocalSetup): Promise<Registered> {
  const lookups = { ...builtInLookups(program.region), ...setup.lookups };
  const args = { ...program, project: project.name, entry: project.entry };
  for (let running = await processFor(project); ; running = await newProcess(project)) {
    const result = await resultOf(running, { ...args, wasStartedAhead: running.wasStartedAhead }, lookups);
    if (result !== "outdated") return result;
  }
}

function resultOf(running: ProgramProcess, args: ProgramArguments, lookups: Record<string, Lookup>) {
  const { child } = running;
  const timer = setTimeout(() => child.kill("SIGKILL"), TIME_LIMIT_SECONDS * 1000);
  return new Promise<Registered | "outdated">((resolve, reject) => {
    let registered: Registered | undefined;
    child.on("message", (message: FromProgram) => {
      if (message.type === "lookup") answer(message, lookups).then((result) => child.send(result), reject);
      else if (message.type === "failed") reject(new CannotRunError(message.message));
      else if (message.type === "outdated") resolve(message.type);
      else registered = message;
    });
    child.on("close", (status, signal) => {
      const lines = running.printed.split("\n").filter((line) => line.trim() !== "");
      const ending = child.killed
        ? `did not finish in ${TIME_LIMIT_SECONDS} s. Does it leave a timer or a server running?`
        : `exited early, with ${signal ?? `status ${String(status)}`}.`;
      if (registered) resolve({ ...registered, notes: [...registered.notes, ...lines] });
      else reject(new CannotRunError([`The Pulumi program ${ending}`, ...lines].join("\n")));
    });
    child.send(args);
  }).finally(() => {
    clearTimeout(timer);
    child.kill("SIGKILL");
  });
}
