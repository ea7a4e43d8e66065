import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

/** Holds a scripted model until its test writes this file. It is a hidden one, since dev reloads for any other. */
export async function released(signal: AbortSignal | undefined, gate = "first"): Promise<void> {
  while (!existsSync(`.gates/${gate}`)) await setTimeout(20, undefined, { signal });
}
