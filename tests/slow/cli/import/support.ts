import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { runtime } from "@pulumi/pulumi";
import ts from "typescript";
import { DEFAULT_LIMITS } from "../../../../cli/check/limits";
import { importedProject } from "../../../../cli/import/import-agents";
import { projectSkeleton } from "../../../../cli/init/skeleton";
import { register } from "../../../components/register";
import { ENTRIES } from "../../../support/entries";
import { projectWith } from "../../../support/project";

/** Imports into a folder that has this checkout's packages. */
export async function imported(...paths: string[]) {
  const { files, report } = await importedProject(paths, "shop", DEFAULT_LIMITS);
  const folder = projectWith({ ...files, ...projectSkeleton("shop") });
  return {
    folder,
    files,
    /** With each place as a file's name and a line. */
    report: paths.reduce(
      (text, path) => text.replaceAll(`${dirname(path)}/`, "").replaceAll(`${basename(path)}/`, ""),
      report,
    ),
    /** What the agents register, without the chat APIs unless `entry` is the program. */
    async run({ config = {}, stack = "dev", entry = /agent\.ts$/ } = {}) {
      const entries = Object.keys(files).filter((file) => entry.test(file));
      const registered = await register(() => {
        runtime.setAllConfig(
          Object.fromEntries(Object.entries(config).map(([key, value]) => [`shop:${key}`, String(value)])),
        );
        for (const file of entries) load(join(folder, file));
      }, stack).finally(() => runtime.setAllConfig({}));
      const agent = registered.all("agent")[0];
      const [{ overrideLambda, promptConfigurations }] = agent.props.promptOverrideConfigurations;
      const stages: Record<string, any> = Object.fromEntries(
        promptConfigurations.map((each) => [each.promptType, each]),
      );
      return { ...registered, agent, overrideLambda, stages };
    },
  };
}

/** Runs a module anew. */
function load(file: string): void {
  Reflect.deleteProperty(require.cache, file);
  module.require(file);
}

/** The type errors of some projects, which share their tsconfig, and so one program. */
export function typeErrorsIn(projects: { folder: string; files: object }[]): string {
  const { compilerOptions } = JSON.parse(readFileSync(join(projects[0]!.folder, "tsconfig.json"), "utf8"));
  const { options } = ts.convertCompilerOptionsFromJson(compilerOptions, process.cwd());
  const paths = Object.fromEntries(ENTRIES.map(([name, source]) => [name, [source]]));
  Object.assign(options, { noEmit: true, paths, rootDir: "/" });
  const sources = projects.flatMap(({ folder, files }) =>
    Object.keys(files).flatMap((file) => (file.endsWith(".ts") ? join(folder, file) : [])),
  );
  const host = ts.createCompilerHost(options);
  const program = ts.createProgram(sources, options, host);
  const faults = sources
    .map((path) => program.getSourceFile(path))
    .flatMap((file) => [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]);
  return ts.formatDiagnostics(faults, host);
}
