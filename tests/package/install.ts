import { readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Scratch } from "../tools/checkout";
import { type Finished, run } from "../tools/run";

export const INSTALLED = join("node_modules", "bedrock-stages");
export const INSTALLED_PACK = join(INSTALLED, "dist", "policy-pack");

/** `npm run` would lend the checkout's commands and settings to a folder that must do without. */
export const OUTSIDE: NodeJS.ProcessEnv = {
  PATH: process.env.PATH!.replace(/[^:]*node_modules\/\.bin:/g, ""),
  npm_config_local_prefix: undefined,
  npm_config_prefer_offline: "true",
  // Refuses any package, however deep, that does not support this Node.
  npm_config_engine_strict: "true",
  npm_config_audit: "false",
  npm_config_fund: "false",
};

export function npm(cwd: string, ...args: string[]): Promise<Finished> {
  return run("npm", args, { cwd, env: OUTSIDE });
}

export interface Tarball {
  path: string;
  files: string[];
}

/** Runs `npm pack`, which builds first. The tarball is written to a new folder. */
export async function pack(scratch: Scratch, source: string): Promise<Tarball> {
  const folder = scratch.folder();
  const { stdout } = await npm(source, "pack", "--json", "--pack-destination", folder);
  const [{ filename, files }] = JSON.parse(stdout);
  return { path: join(folder, filename), files: files.map(({ path }) => path) };
}

/** The URL of a repository that holds the working tree, with nothing built or installed. */
export async function gitUrl(scratch: Scratch): Promise<string> {
  const cwd = await scratch.clone();
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  await run("git", ["init"], { cwd });
  await run("git", ["add", "."], { cwd });
  await run("git", [...author, "commit", "--no-gpg-sign", "--message", "Everything"], { cwd });
  return `git+${pathToFileURL(cwd).href}`;
}

/**
 * Runs `init` from a package that npm installed, as `npx --package SOURCE` does, and installs the project.
 * Both use one folder, so that the second install finds most of what it needs.
 */
export async function newProject(scratch: Scratch, source: string): Promise<string> {
  const folder = scratch.folder();
  await npm(folder, "install", "--prefix", folder, "--no-save", source);
  await run("npx", ["--no", "--", "bedrock-stages", "init"], { cwd: folder, env: OUTSIDE });
  await npm(folder, "install");
  return folder;
}

/** Runs `init` from a built checkout. Taking over another project's packages makes the install short. */
export async function newProjectFromCheckout(scratch: Scratch, checkout: string, spent: string) {
  const folder = join(scratch.folder(), "My shop");
  await run(process.execPath, [join(checkout, "dist", "cli", "main.js"), "init", folder], { env: OUTSIDE });
  renameSync(join(spent, "node_modules"), join(folder, "node_modules"));
  rmSync(join(folder, INSTALLED), { recursive: true });
  await npm(folder, "install");
  return folder;
}

export function manifestIn(folder: string) {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}
