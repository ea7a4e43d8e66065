import { build } from "esbuild";
import type { ChildProcess } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

let scratch: string | undefined;

/** A private folder that lasts as long as this process. */
export function scratchFolder(): string {
  if (scratch === undefined) {
    const created = (scratch = mkdtempSync(join(tmpdir(), "bedrock-stages-")));
    process.once("exit", () => rmSync(created, { recursive: true, force: true }));
  }
  return scratch;
}

const children = new Set<ChildProcess>();

process.once("exit", () => children.forEach((child) => child.kill("SIGKILL")));

/** Ends a child when this process ends. One that is stuck in a loop would never notice by itself. */
export function endWithUs(child: ChildProcess): void {
  children.add(child);
  child.once("close", () => children.delete(child));
}

const scripts = new Map<string, Promise<string>>();

/**
 * One of our modules as a script that plain Node runs, so that a child has no loader of ours in it.
 * The script finds packages from its working directory: a program and its mocks must share one Pulumi.
 */
export function childScript(entry: string): Promise<string> {
  const outfile = join(scratchFolder(), `script-${scripts.size}.cjs`);
  const script =
    scripts.get(entry) ??
    build({
      entryPoints: [entry],
      outfile,
      bundle: true,
      packages: "external",
      platform: "node",
      logLevel: "silent",
      // A true import() would look for packages beside the script.
      supported: { "dynamic-import": false },
      banner: { js: `"use strict"; require = require("node:module").createRequire(process.cwd() + "/");` },
    }).then(() => outfile);
  scripts.set(entry, script);
  return script;
}
