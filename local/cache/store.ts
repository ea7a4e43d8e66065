import { createHash, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const MAX_BYTES = 300_000_000;
const PRUNE_EVERY_MS = 3_600_000;
const PRUNED_AT = ".pruned";

export function digest(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Text by key, on disk. An entry that is missing, damaged or unwritable only costs time. */
export class CacheStore {
  private constructor(private readonly folder: string) {}

  /** Undefined when caching is off, or the folder is one that another user could put code in. */
  static open(env = process.env): CacheStore | undefined {
    if (env.BEDROCK_STAGES_CACHE === "off") return undefined;
    return orNothing(() => {
      const folder = join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "bedrock-stages", "compiled");
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      const { uid, mode } = fs.lstatSync(folder);
      // Windows has no such modes, and keeps a home folder private.
      const isPrivate = !process.getuid || (uid === process.getuid() && (mode & 0o077) === 0);
      return isPrivate ? new CacheStore(folder) : undefined;
    });
  }

  get(key: string): string | undefined {
    const entry = orNothing(() => fs.readFileSync(join(this.folder, digest(key)), "utf8"));
    const text = entry?.slice(entry.indexOf("\n") + 1);
    return text !== undefined && entry?.startsWith(sealOf(key, text)) ? text : undefined;
  }

  /** A rename is atomic, so a run beside this one sees a whole entry or none. */
  set(key: string, text: string): void {
    orNothing(() => {
      const draft = join(this.folder, randomUUID());
      fs.writeFileSync(draft, sealOf(key, text) + text, { flag: "wx" });
      fs.renameSync(draft, join(this.folder, digest(key)));
      this.prune();
    });
  }

  /** Keeps the newest entries that fit. */
  private prune(): void {
    const marker = join(this.folder, PRUNED_AT);
    if (Date.now() - (fs.statSync(marker, { throwIfNoEntry: false })?.mtimeMs ?? 0) < PRUNE_EVERY_MS) return;
    fs.writeFileSync(marker, "");
    const entries = fs.readdirSync(this.folder).flatMap((name) => {
      const path = join(this.folder, name);
      const stats = fs.statSync(path, { throwIfNoEntry: false });
      return stats ? [{ path, size: stats.size, written: stats.mtimeMs }] : [];
    });
    let bytes = 0;
    for (const { path, size } of entries.sort((a, b) => b.written - a.written)) {
      if ((bytes += size) > MAX_BYTES) fs.rmSync(path, { force: true });
    }
  }
}

function sealOf(key: string, text: string): string {
  return `${digest(digest(key) + text)}\n`;
}

export function orNothing<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}
