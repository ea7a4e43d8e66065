import { InvalidArgumentError, type Command } from "commander";
import { DEFAULT_LIMITS } from "./limits";

/** Adds the flags that make a command's options into `Limits`. */
export function withLimitOptions(command: Command): Command {
  return command
    .option("--max-file-size <megabytes>", "the largest file to read", positive, DEFAULT_LIMITS.maxFileSize)
    .option("--max-nesting <levels>", "the deepest nesting to read", positive, DEFAULT_LIMITS.maxNesting)
    .option("--max-aliases <count>", "the most aliases in a YAML file", positive, DEFAULT_LIMITS.maxAliases)
    .option(
      "--max-elements <count>",
      "the most values, words and signs in a file",
      positive,
      DEFAULT_LIMITS.maxElements,
    );
}

function positive(text: string): number {
  const value = Number(text);
  if (!Number.isFinite(value) || value <= 0) throw new InvalidArgumentError("Give a number above 0.");
  return value;
}
