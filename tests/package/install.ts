import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { devDependencies } from "../../package.json";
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

/** The guide's install command names these. */
const PEERS = [`@pulumi/pulumi@${devDependencies["@pulumi/pulumi"]}`, "@pulumi/aws", "@pulumi/policy"];

/** Installs the package in an empty folder, and then adds the files of project/. */
export async function userProject(scratch: Scratch, source: string, peers = PEERS): Promise<string> {
  const folder = scratch.folder();
  await npm(folder, "init", "--yes");
  const forTests = ["mocha", "@types/mocha"].map((name) => `${name}@${devDependencies[name]}`);
  await npm(folder, "install", source, ...peers, ...forTests);
  cpSync(join(__dirname, "project"), folder, { recursive: true });
  return folder;
}

export function manifestIn(folder: string) {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}
