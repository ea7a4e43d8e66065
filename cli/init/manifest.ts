import { readFileSync } from "node:fs";
import { join } from "node:path";

type Versions = Record<string, string>;

export interface Manifest {
  version: string;
  scripts?: Record<string, string>;
  dependencies: Versions;
  peerDependencies: Versions;
  devDependencies: Versions;
}

/** Our own package.json. */
export function manifestOf(root: string): Manifest {
  return JSON.parse(readFileSync(join(root, "package.json"), "utf8")) as Manifest;
}
