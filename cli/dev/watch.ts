import { fstatSync, readdirSync, statSync, watch, type FSWatcher } from "node:fs";
import { join } from "node:path";

/** An editor saves a file in several steps. */
const SETTLE_MS = 150;

/** Hidden files, dependencies, build output, logs and editors' scratch files. */
const IGNORED = /^[.#]|^(node_modules|dist|coverage)$|(~|\.log|\.out|\.tmp|\.tsbuildinfo)$|^\d+$/;

/** The console saves cases here, and a reload would end its conversations. */
const EVAL_CASES = /[\\/]evals([\\/][^\\/]+\.(ya?ml|json))?$/i;

/**
 * Calls back with the files that changed under a folder, once they settle. Returns a function that stops it.
 * Node's own recursive watch would take in all of node_modules.
 */
export function watchProject(root: string, onChange: (files: string[]) => void): () => void {
  let watchers: FSWatcher[] = [];
  let timer: NodeJS.Timeout | undefined;
  const changed = new Set<string>();

  function noticed(folder: string, name: string | null): void {
    if (!name || IGNORED.test(name)) return;
    const file = join(folder, name);
    if (EVAL_CASES.test(file.slice(root.length)) || isOwnOutput(file)) return;
    changed.add(file);
    timer ??= setTimeout(() => {
      const files = [...changed];
      changed.clear();
      timer = undefined;
      rewatch();
      onChange(files);
    }, SETTLE_MS);
  }

  function add(folder: string): void {
    try {
      watchers.push(watch(folder, (_event, name) => noticed(folder, name)).on("error", () => undefined));
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        if (entry.isDirectory() && !IGNORED.test(entry.name)) add(join(folder, entry.name));
      }
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      if (code !== "ENOENT") console.error(`note: edits in ${folder} will not be noticed (${code}).`);
    }
  }

  /** Folders come and go. The new watchers start before the old ones stop, so that no edit is missed. */
  function rewatch(): void {
    const old = watchers;
    watchers = [];
    add(root);
    for (const watcher of old) watcher.close();
  }

  rewatch();
  return () => {
    clearTimeout(timer);
    for (const watcher of watchers) watcher.close();
  };
}

/** With `dev > output.txt`, each reload's report would cause the next. */
function isOwnOutput(file: string): boolean {
  try {
    const { dev, ino } = statSync(file);
    return [process.stdout, process.stderr]
      .map(({ fd }) => fstatSync(fd))
      .some((own) => own.dev === dev && own.ino === ino);
  } catch {
    return false;
  }
}
