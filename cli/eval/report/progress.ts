import { oneLine, printable } from "../../report/terminal";
import type { RunOptions } from "../case-runs";
import { passed } from "../score";

/** Standard output holds the report alone, so that it can be piped. */
export function note(text: string): void {
  console.error(`note: ${printable(text)}`);
}

/** One line for each run as it ends. A terminal keeps only the newest. */
export function progress(label: string, total: number): RunOptions["onRun"] {
  let done = 0;
  return ({ name }, run) => {
    done += 1;
    const line = `${label}${done}/${total} ${passed(run) ? "pass" : "FAIL"} ${name}`;
    const { stderr } = process;
    if (stderr.isTTY)
      stderr.write(`\r\x1b[K${done < total ? oneLine(line, (stderr.columns || 80) - 1) : ""}`);
    else console.error(oneLine(line, 200));
  };
}
