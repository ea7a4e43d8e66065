import type { BuildOptions } from "esbuild";
import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Bundler, LocalRunHooks } from "../../components/local-run";
import { DiskState, isInstalled } from "./disk-state";
import type { CacheStore } from "./store";

interface CachedBundle {
  code: string;
  /** The files that packages gave, and their digest when it was built. */
  packageFiles: string[];
  state: string;
}

/**
 * Nearly all of a bundle's time goes on packages, such as the AWS SDK. So the source is bundled without them
 * every time, which leaves tsconfig and the source's imports to the bundler, and that result is the key.
 */
export function cachedBundling(store: CacheStore): NonNullable<LocalRunHooks["bundle"]> {
  const disk = new DiskState();
  return async (bundler, options) => {
    const started = Date.now();
    const source = await outline(bundler, options, disk);
    const cached = JSON.parse(store.get(source.key) ?? "null") as CachedBundle | null;
    if (cached && cached.state === disk.digestOf(cached.packageFiles, source.folders)) return cached.code;

    const { code, files } = await build(bundler, options);
    const packageFiles = files.filter((file) => !source.files.includes(file));
    const state = disk.digestOf(packageFiles, source.folders);
    // A linked package has a tsconfig of its own, and a file saved meanwhile may be in the code but not in the key.
    const isSettled = (file: string) => isInstalled(file) && statSync(file).ctimeMs < started;
    if (
      packageFiles.every(isSettled) &&
      (await outline(bundler, options, new DiskState())).key === source.key
    )
      store.set(source.key, JSON.stringify({ code, packageFiles, state } satisfies CachedBundle));
    return code;
  };
}

async function outline(bundler: Bundler, options: BuildOptions, disk: DiskState) {
  const { code, files, folders } = await build(bundler, { ...options, packages: "external" });
  const { stdin, plugins = [], ...plain } = options;
  // A plugin may act on packages alone, which the outline leaves out.
  const settings = [plain, plugins.map(({ name, setup }) => [name, String(setup)])];
  const contents = files.map((file) => [file, disk.contentOf(file)]);
  const key = JSON.stringify(["bundle", bundler.version, settings, stdin?.contents, code, contents, folders]);
  return { key, files, folders };
}

async function build(bundler: Bundler, options: BuildOptions) {
  const absWorkingDir = process.cwd();
  const result = await bundler.build({ ...options, absWorkingDir, write: false, metafile: true });
  const inputs = Object.entries(result.metafile.inputs).map(([name, { imports }]) => ({
    // The entry and the inline callbacks are no files, and import from the working directory.
    file: existsSync(name) ? resolve(name) : undefined,
    leavesImports: imports.some(({ external }) => external),
  }));
  const importers = inputs.filter(({ leavesImports }) => leavesImports);
  return {
    code: result.outputFiles.map(({ text }) => text).join(""),
    files: inputs.flatMap(({ file }) => file ?? []),
    folders: [...new Set(importers.map(({ file }) => (file ? dirname(file) : absWorkingDir)))],
  };
}
