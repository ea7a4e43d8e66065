import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./command";

/** A block of code from docs/recipes.md, so that what is tested is what a reader copies. */
export function recipe(heading: string, index = 0): string {
  const sections = readFileSync(join(ROOT, "docs", "recipes.md"), "utf8").split(/^## /m);
  const section = sections.find((each) => each.startsWith(`${heading}\n`)) ?? "";
  const code = [...section.matchAll(/^```tsx?\n([^]*?)^```/gm)][index]?.[1];
  assert.ok(code, `The recipe "${heading}" has no block ${index}.`);
  return code;
}
