import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { releasedCheckout } from "../released/checkout";
import { Scratch } from "../tools/checkout";
import { run } from "../tools/run";
import type { Measure } from "./run";
import { median, medianTimes } from "./timing";

const RUNS = 3;
const COMMAND = join("dist", "cli", "main.js");
const QUESTION = "What is the latest on EU AI regulation?";

/** A person's time between two edits. `dev` gets its next process ready in it. */
const BETWEEN_EDITS_MS = 5000;

/** The median time from saving a prompt to "Ready", for each checkout. They take turns. */
async function reloadTimes(checkouts: string[], env: NodeJS.ProcessEnv): Promise<number[]> {
  const servers = checkouts.map((cwd) => {
    const args = [COMMAND, "dev", "--port", "0"];
    const child = spawn(process.execPath, args, { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
    const printed = on(child.stdout, "data", { close: ["end"] });
    const ready = async (): Promise<void> => {
      const { value, done } = await printed.next();
      if (done) throw new Error(`dev stopped in ${cwd}.`);
      if (!String(value).includes("Ready.")) await ready();
    };
    const program = readFileSync(join(cwd, "index.ts"), "utf8");
    const save = (edit: number) => {
      const instruction = `You find recent news articles, and explain them. Edit ${edit}.`;
      const edited = program.replace("newsAgent(config)", `{ ...$&, instruction: "${instruction}" }`);
      writeFileSync(join(cwd, "index.ts"), edited);
    };
    return { child, ready, save, times: [] as number[] };
  });
  try {
    await Promise.all(servers.map(({ ready }) => ready()));
    for (let edit = 0; edit < RUNS; edit++) {
      for (const { ready, save, times } of servers) {
        await sleep(BETWEEN_EDITS_MS);
        const start = performance.now();
        save(edit);
        await ready();
        times.push(performance.now() - start);
      }
    }
    return servers.map(({ times }) => median(times));
  } finally {
    await Promise.all(servers.map(({ child }) => child.kill() && once(child, "exit")));
  }
}

function compared(name: string, [released, now]: number[], share?: number): Measure {
  const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
  const percent = (part: number) => `${Math.round(part * 100)}%`;
  const value = `${seconds(now)} against the release's ${seconds(released)}: ${percent(now / released)}`;
  return { name, value, ...(share && { target: `at most ${percent(share)}`, met: now / released <= share }) };
}

/** The news stack with its stand-in model, in a built copy of the release and one of the working tree. */
export async function measure(): Promise<Measure[]> {
  const scratch = new Scratch();
  try {
    const checkouts = [await releasedCheckout(scratch), await scratch.checkout()];
    const env = { ...process.env, XDG_CACHE_HOME: scratch.folder() };
    await Promise.all(checkouts.map((cwd) => run(process.execPath, ["scripts/build.mjs"], { cwd })));
    const command = (...args: string[]) =>
      checkouts.map((cwd) => () => run(process.execPath, [COMMAND, ...args], { cwd, env }));
    return [
      compared("a first `check`, with an empty cache", await medianTimes(1, command("check"))),
      compared("a repeated `check`", await medianTimes(RUNS, command("check")), 1 / 2),
      compared("a repeated `ask`", await medianTimes(RUNS, command("ask", QUESTION)), 1 / 2),
      compared("`dev`, from an edit to ready", await reloadTimes(checkouts, env), 1 / 3),
    ];
  } finally {
    scratch.remove();
  }
}
