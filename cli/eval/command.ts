import { InvalidArgumentError, Option, type Command } from "commander";
import { ExitStatus } from "../exit-status";
import { withLocalRunOptions } from "../options";
import type { EvalOptions } from "./eval";

const LOCAL_ONLY = [
  "stack",
  "model",
  "agent",
  "liveTools",
  "policyConfig",
  "timeLimit",
  "against",
  "record",
  "replay",
];

export function register(program: Command): void {
  const command = program
    .command("eval")
    .description("Score an agent on a file of cases, or compare it with another revision")
    .argument("[file]", "the cases, in YAML or JSON (default: the only file in evals/)");
  withLocalRunOptions(command)
    .addOption(
      new Option("--alias <alias>", "call a deployed agent: AGENT_ID/ALIAS_ID, or the alias's ARN").conflicts(
        LOCAL_ONLY,
      ),
    )
    .addOption(
      new Option("--function <arn>", "call a deployed agent's turn function, on either runtime").conflicts([
        ...LOCAL_ONLY,
        "alias",
      ]),
    )
    .option("--judge <model>", "the model that scores rubrics: bedrock:ID, ollama:NAME or openai:NAME")
    .option("--record <file>", "keep what the model and the judge say")
    .addOption(
      new Option("--replay <file>", "answer from a recording, and call no model").conflicts("record"),
    )
    .addOption(
      new Option(
        "--save-rated-down <table>",
        "run nothing, and add a case for each turn rated down in this conversations table",
      ).conflicts([...LOCAL_ONLY, "alias", "function", "judge", "only"]),
    )
    .option("--against <git-ref>", "run the same cases on that revision too, and compare")
    .option("--only <text>", "run the cases with this pattern, or with this in their name")
    .option("--repeat <times>", "runs of each case", wholeNumberUpTo(1000), 1)
    .option("--concurrency <runs>", "runs at once", wholeNumberUpTo(32), 1)
    .option("--threshold <share>", "the share of runs that must pass, such as 0.9 or 90%", share, 1)
    .addOption(
      new Option("--format <format>", "the report's format")
        .choices(["text", "json", "junit"])
        .default("text"),
    )
    .action(async (file: string | undefined, options: EvalOptions & { saveRatedDown?: string }) => {
      if (options.saveRatedDown !== undefined) {
        const { saveRatedDown } = await import("./cases/rated-down");
        console.log(await saveRatedDown(options.saveRatedDown, file));
        return;
      }
      const { evaluate, formatReport } = await import("./eval");
      const report = await evaluate(file, options);
      console.log(formatReport(report, options.format));
      process.exitCode = report.passed ? ExitStatus.fine : ExitStatus.failed;
    });
}

function wholeNumberUpTo(max: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from 1 to ${max}.`);
  };
}

function share(text: string): number {
  const [, digits, percent] = /^(\d*\.?\d+)(%?)$/.exec(text) ?? [];
  // Shifting the point is exact, where dividing by 100 is not.
  const value = Number(`${digits ?? ""}e${percent ? -2 : 0}`);
  if (value <= 1) return value;
  throw new InvalidArgumentError("Give a share from 0 to 1, such as 0.9, or a percentage, such as 90%.");
}
