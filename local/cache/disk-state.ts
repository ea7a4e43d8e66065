import { readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { digest, orNothing } from "./store";

export function isInstalled(path: string): boolean {
  return path.split(sep).includes("node_modules");
}

export function withAncestors(folders: string[]): string[] {
  const all = new Set<string>();
  for (let folder of folders) for (; !all.has(folder); folder = dirname(folder)) all.add(folder);
  return [...all];
}

/** Reads the disk as the bundler would. It reads each thing once, so an instance suits one moment. */
export class DiskState {
  private readonly contents = new Map<string, string>();
  private readonly folders = new Map<string, string>();

  contentOf(file: string): string {
    return once(this.contents, file, () => orNothing(() => digest(readFileSync(file))) ?? "absent");
  }

  /** Changes when one of the files does, or when an import from one of `folders` could find another package or file. */
  digestOf(files: string[], folders: string[]): string {
    const searched = withAncestors([...folders, ...files.map(dirname)]);
    const facts = searched.map((folder) => once(this.folders, folder, () => this.factsOf(folder)));
    return digest(JSON.stringify([files.map((file) => this.contentOf(file)), facts]));
  }

  private factsOf(folder: string): string {
    const packages = join(folder, "node_modules");
    const names = namesIn(packages);
    const scoped = names.filter((name) => name.startsWith("@")).map((name) => namesIn(join(packages, name)));
    const place = names.length > 0 && realpathSync(packages);
    const own = isInstalled(folder) && namesIn(folder);
    return JSON.stringify([this.contentOf(join(folder, "package.json")), place, names, scoped, own]);
  }
}

/** With where each link leads. Hidden names, such as other tools' caches, cannot be imported as packages. */
function namesIn(folder: string): string[] {
  const entries = orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries
    .filter(({ name }) => !name.startsWith("."))
    .map((entry) => entry.name + (entry.isSymbolicLink() ? `>${readlinkSync(join(folder, entry.name))}` : ""))
    .sort();
}

function once(known: Map<string, string>, key: string, read: () => string): string {
  const value = known.get(key) ?? read();
  known.set(key, value);
  return value;
}
