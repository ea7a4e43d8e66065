import { printable } from "../../report/terminal";
import type { CaseScore } from "../score";
import { sum } from "../statistics";
import { cureLines, failureLine, rubricsLine, type Report } from "./report";

export function junitReport(report: Report): string {
  const { file, target, caveat, cases, rubrics } = report;
  const skipped = rubrics && "skippedCases" in rubrics ? rubrics.skippedCases : [];
  const errors = cases.filter(isUnjudged).length;
  const totals = attributes({
    name: file,
    tests: cases.length + skipped.length,
    failures: cases.filter(({ passed }) => !passed).length - errors,
    errors,
    skipped: skipped.length,
    time: sum(cases.map(({ ms }) => ms)) / 1000,
  });
  const properties = Object.entries({ target, caveat, rubrics: rubricsLine(report) }).flatMap(
    ([name, value]) => (value ? `      <property ${attributes({ name, value })}/>` : []),
  );
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals}>`,
    "    <properties>",
    ...properties,
    "    </properties>",
    ...cases.map((one) => testCase(one, file)),
    ...skipped.map(
      (name) =>
        `    <testcase ${attributes({ name, classname: file })}><skipped message="No judge"/></testcase>`,
    ),
    "  </testsuite>",
    "</testsuites>",
  ].join("\n");
}

function testCase(one: CaseScore, file: string): string {
  const open = `    <testcase ${attributes({ name: one.name, classname: one.pattern ?? file, time: one.ms / 1000 })}`;
  const [first] = one.failures;
  if (!first) return `${open}/>`;
  const details = [...one.failures.map((failure) => failureLine(failure, one)), ...cureLines(one)].join("\n");
  const about = attributes({ message: first.message, type: first.pattern ?? "failure" });
  const tag = isUnjudged(one) ? "error" : "failure";
  return `${open}>\n      <${tag} ${about}>${escaped(details)}</${tag}>\n    </testcase>`;
}

function isUnjudged({ judgements }: CaseScore): boolean {
  return judgements.some(({ verdict }) => verdict === "error");
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}="${escaped(String(value))}"`)
    .join(" ");
}

/** XML 1.0 has no way to write control characters, lone surrogates or the last two code points of a plane. */
function escaped(text: string): string {
  return printable(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
