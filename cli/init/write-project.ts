import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { CannotRunError, messageOf } from "../../local/errors";

/** Each file's content, by its path in the project. */
export type ProjectFiles = Record<string, string | Buffer>;

/** A new repository often has these already, and the project works without ours. */
const DISPENSABLE = ["README.md", ".gitignore"];

export interface WrittenProject {
  written: string[];
  /** Those of `DISPENSABLE` that were there, and stay as they were. */
  kept: string[];
}

/** Writes the whole project or none of it, and never over a file. */
export function writeProject(folder: string, files: ProjectFiles): WrittenProject {
  const outside = Object.keys(files).find((path) => !resolve(folder, path).startsWith(resolve(folder) + sep));
  if (outside !== undefined) throw new CannotRunError(`${outside} would be outside ${folder}.`);

  const taken = Object.keys(files).filter((path) => isTaken(resolve(folder, path)));
  const clashes = taken.filter((path) => !DISPENSABLE.includes(path));
  if (clashes.length > 0) {
    throw new CannotRunError(
      `${resolve(folder)} already has ${clashes.join(", ")}, so nothing was written. Name a new folder.`,
    );
  }
  const fresh = Object.entries(files).filter(([path]) => !taken.includes(path));
  writeAll(folder, fresh);
  return { written: fresh.map(([path]) => path), kept: taken };
}

/** A link counts even when it leads nowhere, since writing would follow it. */
function isTaken(path: string): boolean {
  try {
    lstatSync(path);
    return true;
  } catch {
    return false;
  }
}

function writeAll(folder: string, files: [string, string | Buffer][]): void {
  const created: string[] = [];
  try {
    for (const [path, content] of files) {
      const file = resolve(folder, path);
      const newFolder = mkdirSync(dirname(file), { recursive: true });
      if (newFolder) created.push(newFolder);
      writeFileSync(file, content, { flag: "wx" });
      created.push(file);
    }
  } catch (error) {
    for (const path of created) rmSync(path, { recursive: true, force: true });
    throw new CannotRunError(`Cannot write the project in ${folder}: ${messageOf(error)}.`);
  }
}
