import { relative, resolve } from "node:path";
import { counted, printable } from "../report/terminal";
import type { WrittenProject } from "./write-project";

/** What was written, and what to type: `npm install` in the folder, and then `commands`. */
export function nextStepsText(folder: string, { written, kept }: WrittenProject, commands: string[]): string {
  const steps = [...(relative(".", folder) ? [`cd ${shellWord(folder)}`] : []), "npm install", ...commands];
  return printable(
    [
      `Wrote ${counted(written.length, "file")} in ${resolve(folder)}.`,
      ...kept.map((path) => `Kept your own ${path}.`),
      "",
      "Next:",
      ...steps.map((step) => `  ${step}`),
    ].join("\n"),
  );
}

function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
