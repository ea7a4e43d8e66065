import type { Command } from "commander";

export function register(program: Command): void {
  program
    .command("init")
    .description("Write a small, complete project. No file is overwritten")
    .argument("[folder]", "where to write it", ".")
    .action(async (folder: string) => {
      const { init } = await import("./init");
      init(folder);
    });
}
