import { execSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import * as z from "zod";
import { tryParseJson } from "../../bedrock/json";
import { manifestOf } from "./manifest";
import type { ProjectFiles } from "./write-project";

/** How a new project gets the package that is running. */
export interface PackageSource {
  /** Its entry in `dependencies`. */
  specifier: string;
  /** What the project needs for that entry to work. */
  files: ProjectFiles;
}

/** npm would link a folder, and the program would then load two copies of Pulumi. */
const COPY_NOT_LINK =
  "# Installs bedrock-stages as a copy, so that it shares this project's Pulumi.\ninstall-links=true\n";

const lockSchema = z.object({
  packages: z.record(z.string(), z.object({ resolved: z.string().optional() })),
});

/** @param root The folder of the package that is running. */
export function packageSource(root: string, project: string): PackageSource {
  const isInstalled = basename(dirname(root)) === "node_modules";
  const origin = isInstalled ? recordedOrigin(root) : `file:${root}`;
  if (origin === undefined) return packedCopy(root);
  if (!origin.startsWith("file:")) return { specifier: origin, files: {} };

  const path = resolve(root, "../..", origin.slice("file:".length));
  if (!existsSync(path)) return packedCopy(root);
  const fromProject = relative(project, path);
  return {
    specifier: `file:${fromProject.startsWith("..") ? path : fromProject}`,
    files: existsSync(join(path, "package.json")) ? { ".npmrc": COPY_NOT_LINK } : {},
  };
}

/** Where npm says that it took the package from: a path, a tarball's URL, or a git URL with its commit. */
function recordedOrigin(root: string): string | undefined {
  const lock = join(root, "..", ".package-lock.json");
  if (!existsSync(lock)) return undefined;
  const { data } = lockSchema.safeParse(tryParseJson(readFileSync(lock, "utf8")));
  return data?.packages[`node_modules/${basename(root)}`]?.resolved;
}

/** For a global install, another package manager's, or a tarball that is gone. */
function packedCopy(root: string): PackageSource {
  const copy = mkdtempSync(join(tmpdir(), "bedrock-stages-"));
  try {
    cpSync(root, copy, { recursive: true, filter: (path) => path !== join(root, "node_modules") });
    // It is built already, and the scripts that `npm pack` would run are not installed.
    const { scripts, ...manifest } = manifestOf(root);
    writeFileSync(join(copy, "package.json"), JSON.stringify(manifest, null, 2));
    const tarball = execSync("npm pack --silent", { cwd: copy, encoding: "utf8" }).trim();
    const path = `vendor/${tarball}`;
    return { specifier: `file:${path}`, files: { [path]: readFileSync(join(copy, tarball)) } };
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
