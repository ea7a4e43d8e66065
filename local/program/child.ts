// The process that a Pulumi program runs in.
import { Module } from "node:module";
import * as pulumi from "@pulumi/pulumi";
import * as debuggable from "@pulumi/pulumi/runtime/debuggable";
import { setLocalTimeLimit } from "../../components/local-time-limit";
import { failureText } from "./failure-text";
import type { FromProgram, LookupAnswer, ProgramArguments } from "./messages";
import { mockEngine } from "./mock-engine";

/** Pulumi's own launcher. Using it means that the program is found and compiled as `pulumi up` does it. */
interface Launcher {
  run(
    argv: { _: string[] },
    onStart: () => void,
    onError: (error: unknown) => void,
    isReported: (error: unknown) => boolean,
  ): Promise<unknown>;
}

function loadLauncher(): Launcher {
  // It takes one exit status from Pulumi's command-line script, which would start a second run if it were loaded.
  const script = require.resolve("@pulumi/pulumi/cmd/run");
  const exports = { nodeJSProcessExitedAfterLoggingUserActionableMessage: 32 };
  require.cache[script] = Object.assign(new Module(script), { exports, loaded: true });
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Pulumi publishes no types for it
  return require("@pulumi/pulumi/cmd/run/run") as Launcher;
}

/** What Pulumi still waits for. It leaves this out of its published types. */
const { leakedPromises } = debuggable as { leakedPromises: () => [Set<unknown>, string] };

const UNFINISHED =
  "The Pulumi program ended while it was still waiting. " +
  "Look for a promise that never resolves, or for two resources that depend on each other.";

let lookups = 0;
let ended = false;

function lookUp(token: string, args: Record<string, unknown>): Promise<Record<string, unknown>> {
  const id = lookups++;
  return new Promise((resolve) => {
    // Listening keeps the process alive, so it stops with the answer.
    process.on("message", function listener(answer: LookupAnswer) {
      if (answer.id !== id) return;
      process.off("message", listener);
      resolve(answer.result);
    });
    process.send?.({ type: "lookup", id, token, args } satisfies FromProgram);
  });
}

function end(message: FromProgram): void {
  if (!ended) process.send?.(message);
  ended = true;
}

function fail(error: unknown): void {
  end({ type: "failed", message: failureText(error) });
}

async function main(): Promise<void> {
  const args = JSON.parse(process.argv[2] ?? "") as ProgramArguments;
  setLocalTimeLimit(args.timeLimit);
  const registered = await mockEngine(args, lookUp, fail);
  let returned = false;
  // As under Pulumi, the program is over when it has nothing left to wait for.
  process.once("beforeExit", () => {
    if (pulumi.log.hasErrors()) process.exitCode = 1;
    else if (!returned || leakedPromises()[0].size > 0) end({ type: "failed", message: UNFINISHED });
    else end({ type: "done", ...registered });
  });
  // Ahead of the launcher's own handlers, which can take minutes to print an error from inside an `apply`.
  process.on("uncaughtException", fail).on("unhandledRejection", fail);
  await loadLauncher().run(
    { _: [args.entry] },
    () => undefined,
    fail,
    () => ended,
  );
  returned = true;
}

main().catch(fail);
