import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { CannotRunError, messageOf } from "../../local/errors";

/** A write that fails halfway leaves the old file whole. */
export function replaceFile(file: string, text: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(draft, text);
    renameSync(draft, file);
  } catch (error) {
    throw new CannotRunError(`Cannot write ${file}: ${messageOf(error)}`);
  }
}
