import type { Command } from "commander";
import type { PinOptions } from "./pin";

export function register(program: Command): void {
  program
    .command("mcp")
    .description("Work with the stack's MCP servers")
    .command("pin")
    .description("Write the servers' tools to bedrock-stages.mcp.json, and show what changed")
    .option("--stack <name>", "the Pulumi stack", "dev")
    .option("--check", "write nothing, and exit with 1 if anything changed")
    .option("--keep-unused", "keep pins that this stack does not use, for other stacks")
    .option("--local", "ask only what a local run reaches: the stand-ins in bedrock-stages.local.ts")
    .action(async (options: PinOptions) => {
      const { pin } = await import("./pin");
      await pin(options);
    });
}
