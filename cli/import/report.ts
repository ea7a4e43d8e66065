import type { Finding } from "../../policies/finding";
import { placeText } from "../report/findings";
import { printable } from "../report/terminal";
import { LEFTOVERS_FILE } from "./agent-files";
import type { Remark } from "./ledger";

const HEADINGS: Record<Remark["kind"], string> = {
  missing: "To supply",
  notCarried: `Not carried (an agent's own values are kept in its ${LEFTOVERS_FILE})`,
  changed: "Changed",
};

/** Plain text, since it is printed and also saved in the project. */
export function reportText(remarks: Remark[], findings: Finding[]): string {
  const inOrder = remarks.toSorted(
    ({ place: a }, { place: b }) => a.file.localeCompare(b.file) || a.line - b.line,
  );
  const sections = Object.entries(HEADINGS).map(([kind, heading]) =>
    section(
      heading,
      inOrder.filter((remark) => remark.kind === kind).map(({ place, message }) => entry(place, message)),
    ),
  );
  const faults = findings.map((finding) =>
    entry(finding, `${finding.severity} ${finding.rule}: ${finding.message}`),
  );
  return [...sections, section("Faults in the input", faults)].filter(Boolean).join("\n\n");
}

function section(heading: string, entries: string[]): string {
  return entries.length > 0 ? [heading, ...new Set(entries)].join("\n") : "";
}

/** On one line, so that a name from the input cannot pass for an entry. */
function entry(place: { file?: string; line?: number }, message: string): string {
  return printable(`  ${placeText(place)}  ${message}`.replace(/\s*\n\s*/g, " "));
}
