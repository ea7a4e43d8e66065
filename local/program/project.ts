import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod";
import { readYaml, YamlError } from "../../bedrock/yaml";
import { CannotRunError, firstIssue, messageOf } from "../errors";

export const DEFAULT_STACK = "dev";

const MAX_FILE_BYTES = 1_000_000;

const configSchema = z.record(z.string(), z.unknown()).nullish();
const nodejs = z.literal("nodejs");
const runtimeOptions = z.object({ typescript: z.boolean().optional(), tsconfig: z.string().optional() });

const projectSchema = z.looseObject({
  name: z.string("expected the project's name"),
  runtime: z.union(
    [nodejs, z.object({ name: nodejs, options: runtimeOptions.nullish() })],
    "expected nodejs, since only Node.js programs run locally",
  ),
  main: z.string().nullish(),
  stackConfigDir: z.string().nullish(),
  config: configSchema,
});

const stackSchema = z.strictObject({
  config: configSchema,
  environment: z.unknown().optional(),
  secretsprovider: z.unknown().optional(),
  encryptedkey: z.unknown().optional(),
  encryptionsalt: z.unknown().optional(),
});

/** Pulumi.yaml, and the file of one stack. */
export interface Project {
  name: string;
  directory: string;
  /** Where Pulumi starts the program, and what it runs there. */
  workingDirectory: string;
  entry: string;
  typescript: boolean;
  tsconfig?: string;
  projectConfig: Record<string, unknown>;
  stackConfig: Record<string, unknown>;
  importsEnvironments: boolean;
}

export function readProject(directory: string, stack: string): Project {
  const file = ["Pulumi.yaml", "Pulumi.yml"].map((name) => join(directory, name)).find(existsSync);
  if (!file)
    throw new CannotRunError(`${directory} has no Pulumi.yaml. Run this in a Pulumi project's folder.`);
  const project = readSettings(file, projectSchema);
  const miscased = Object.keys(project).find((key) => /^(main|config)$/i.test(key) && /[A-Z]/.test(key));
  if (miscased) throw new CannotRunError(`${basename(file)}: write "${miscased}" in lower case.`);

  const main = resolve(directory, project.main ?? ".");
  if (!existsSync(main)) throw new CannotRunError(`${basename(file)}: main: ${main} does not exist.`);
  const isFolder = statSync(main).isDirectory();
  const options = typeof project.runtime === "object" ? project.runtime.options : undefined;
  const stackFile = findStackFile(resolve(directory, project.stackConfigDir ?? "."), stack);
  const settings = stackFile ? readSettings(stackFile, stackSchema) : {};
  return {
    name: project.name,
    directory,
    workingDirectory: isFolder ? main : dirname(main),
    entry: isFolder ? "." : basename(main),
    typescript: options?.typescript ?? true,
    tsconfig: options?.tsconfig,
    projectConfig: project.config ?? {},
    stackConfig: settings.config ?? {},
    importsEnvironments: settings.environment !== undefined,
  };
}

/** A project with no stack files has the default stack, with no config. Any other name is a mistake. */
function findStackFile(folder: string, stack: string): string | undefined {
  const files = new Map(
    (existsSync(folder) ? readdirSync(folder) : []).flatMap((file) => {
      const name = /^Pulumi\.(.+)\.ya?ml$/.exec(file)?.[1];
      return name ? [[name, join(folder, file)] as const] : [];
    }),
  );
  if (files.has(stack) || (files.size === 0 && stack === DEFAULT_STACK)) return files.get(stack);
  const choice = files.size ? `, or choose a stack with --stack: ${[...files.keys()].join(", ")}` : "";
  throw new CannotRunError(`There is no Pulumi.${stack}.yaml. Create it${choice}.`);
}

function readSettings<T>(file: string, schema: z.ZodType<T>): T {
  const mistake = (problem: string) => new CannotRunError(`${basename(file)}: ${problem}`);
  let document: unknown;
  try {
    if (statSync(file).size > MAX_FILE_BYTES) throw new Error("the file is over the limit of 1 MB.");
    document = readYaml(readFileSync(file, "utf8").replace(/\r\n?/g, "\n")).value;
  } catch (error) {
    throw mistake(error instanceof YamlError ? `line ${error.line}: ${error.message}` : messageOf(error));
  }
  const result = schema.safeParse(document ?? {});
  if (!result.success) throw mistake(firstIssue(result.error));
  return result.data;
}
