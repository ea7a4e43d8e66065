import type { Command } from "commander";
import { withLimitOptions } from "../check/limit-options";
import type { Limits } from "../check/limits";

export function register(program: Command): void {
  const command = program
    .command("import")
    .description("Write a project from agents that you already have. No file is overwritten")
    .argument("<file...>", "whatever check reads, and what the AWS CLI prints for an agent's parts")
    .requiredOption("--out <folder>", "where to write it");
  withLimitOptions(command).action(async (paths: string[], { out, ...limits }: Limits & { out: string }) => {
    const { importAgents } = await import("./import-agents");
    await importAgents(paths, out, limits);
  });
}
