import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isSeq, parseDocument, stringify } from "yaml";
import type { Timeline } from "../../../functions/protocol/timeline";
import type { Outcome } from "../../../functions/protocol/turn";
import { CannotRunError } from "../../../local/errors";
import { replaceFile } from "../replace-file";
import { DEFAULT_FOLDER, defaultCaseFile, readSuite } from "./read";
import { FORMAT_VERSION } from "./schema";
import type { Case, PauseAnswers } from "./suite";

/** A turn that took place. */
export interface SeenTurn extends PauseAnswers {
  message: string;
  outcome?: Outcome;
  timeline?: Pick<Timeline, "steps">;
  /** Takes the place of the expectations that would be made from what was seen. */
  expect?: object[];
}

type Circumstances = Partial<Pick<Case, "caller" | "now" | "timeZone">>;

/** A case as its file holds it. */
export type WrittenCase = { name: string } & Record<string, unknown>;

const LAYOUT = { lineWidth: 0 };

/** A case that holds the agent to what it did: the same tool calls, and a reply of the same kind. */
export function caseOf(
  name: string,
  seen: readonly SeenTurn[],
  circumstances: Circumstances = {},
): WrittenCase {
  const turns = seen.map((turn) => ({
    say: turn.message,
    approve: turn.approve,
    results: turn.results,
    expect: turn.expect ?? expectationsOf(turn),
  }));
  return { name, ...circumstances, ...(turns.length === 1 ? turns[0] : { turns }) };
}

function expectationsOf({ outcome, timeline, approve }: SeenTurn): object[] {
  const calls = timeline?.steps.filter((step) => step.kind !== "model");
  return [
    // Nobody wants a fallback again.
    { outcome: outcome === "refused" ? outcome : ["valid", "mended"] },
    ...(approve === undefined ? [] : [{ asksApproval: true }]),
    ...(calls?.length === 0 ? [{ calls: 0 }] : []),
    ...(calls ?? []).map(({ name, arguments: given }) => ({
      tool: name,
      with: Object.keys(given).length > 0 ? given : undefined,
    })),
  ];
}

/** The case as an entry of a file's `cases`. */
export function caseText(written: WrittenCase): string {
  return stringify([written], LAYOUT);
}

/** Adds cases to a file, and makes the file if need be. A case whose name is there already is left out. */
export function saveCases(
  named: string | undefined,
  cases: readonly WrittenCase[],
): { file: string; added: string[] } {
  const file = named ?? defaultCaseFile() ?? join(DEFAULT_FOLDER, "cases.yaml");
  const exists = existsSync(file);
  const names = new Set(exists ? readSuite(file).cases.map(({ name }) => name) : []);
  const fresh = cases.filter(({ name }) => !names.has(name) && names.add(name));
  if (fresh.length > 0) {
    const before = exists ? readFileSync(file, "utf8") : stringify({ version: FORMAT_VERSION, cases: [] });
    const document = parseDocument(before, { merge: true });
    const list = document.get("cases");
    if (!isSeq(list))
      throw new CannotRunError(`${file}: cases is an alias, so none can be added. Name another file.`);
    list.flow &&= list.items.length > 0;
    for (const written of fresh) list.add(document.createNode(written, { aliasDuplicateObjects: false }));
    const after = /\.json$/i.test(file)
      ? `${JSON.stringify(document.toJS(), null, 2)}\n`
      : document.toString(LAYOUT);
    replaceFile(file, before.includes("\r\n") ? after.replace(/\r?\n/g, "\r\n") : after);
  }
  return { file, added: fresh.map(({ name }) => name) };
}
