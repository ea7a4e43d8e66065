import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { OUTSIDE } from "./install";

/**
 * Runs a command in a process group of its own, to be stopped as Ctrl-C would stop it. `printed` is its output,
 * up to the line that holds `ready`.
 */
export function startServer(cwd: string, [command, ...args]: string[], ready: string) {
  const env = { ...process.env, ...OUTSIDE };
  const child = spawn(command, args, { cwd, env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  const lines: string[] = [];
  const printed = new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      lines.push(line);
      if (line.includes(ready)) resolve(lines.join("\n"));
    });
    void closed.then(() => reject(new Error(`${command} ended, after:\n${lines.join("\n")}`)));
  });
  return {
    printed,
    stop: async () => void (child.exitCode ?? process.kill(-child.pid!, "SIGINT"), await closed),
  };
}
