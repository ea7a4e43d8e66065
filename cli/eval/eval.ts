import { CannotRunError } from "../../local/errors";
import type { LocalRunOptions } from "../options";
import { printableJson } from "../report/terminal";
import { readSuite } from "./cases/read";
import type { Suite } from "./cases/suite";
import { compare } from "./compare";
import { junitReport } from "./report/junit";
import { note, progress } from "./report/progress";
import type { Report } from "./report/report";
import { textReport } from "./report/text";
import { runCases } from "./case-runs";
import { scoreOf, type Score } from "./score";
import type { Subjects, Target } from "./targets/target";

const FORMATS = { text: textReport, json: printableJson, junit: junitReport };

export interface EvalOptions extends LocalRunOptions {
  alias?: string;
  against?: string;
  only?: string;
  repeat: number;
  concurrency: number;
  threshold: number;
  format: keyof typeof FORMATS;
}

export function formatReport(report: Report, format: EvalOptions["format"]): string {
  return FORMATS[format](report);
}

export async function evaluate(file: string | undefined, options: EvalOptions): Promise<Report> {
  const suite = narrowed(readSuite(file), options.only);
  const { target, baseline, close } = await start(suite, options);
  const score = async (scored: Target, label: string): Promise<Score> => {
    const onRun = progress(label, suite.cases.length * options.repeat);
    return scoreOf(await runCases(suite.cases, scored, { ...options, onRun }), suite, scored);
  };
  try {
    const now = await score(target, "");
    const { threshold } = options;
    const report = { file: suite.file, passed: now.runs.rate >= threshold, threshold, ...now };
    if (!baseline) return report;
    const { target: earlier, ...revision } = baseline;
    return { ...report, against: { ...revision, ...compare(await score(earlier, `${revision.ref} `), now) } };
  } finally {
    await close();
  }
}

/** Loaded on demand, so that an alias can be scored where Pulumi is not installed. */
async function start(suite: Suite, options: EvalOptions): Promise<Subjects> {
  if (options.alias === undefined) return (await import("./targets/stack")).startStack(suite, options);
  const target = (await import("./targets/alias")).aliasTarget(options.alias);
  const expectations = suite.cases.flatMap(({ turns }) => turns.flatMap(({ expect }) => expect));
  if (expectations.some(({ counts }) => counts))
    note("`counts` is not checked: a raw reply has met no contract.");
  return { target, close: () => target.close() };
}

function narrowed(suite: Suite, only: string | undefined): Suite {
  if (only === undefined) return suite;
  const cases = suite.cases.filter(
    ({ name, pattern }) => pattern === only || name.toLowerCase().includes(only.toLowerCase()),
  );
  if (cases.length > 0) return { ...suite, cases };
  throw new CannotRunError(
    `--only: no case in ${suite.file} has the pattern "${only}", or that in its name.`,
  );
}
