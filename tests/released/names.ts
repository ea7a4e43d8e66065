// What a user's program, scripts and state refer to by name, as a checkout has it.
import { join } from "node:path";
import { Command } from "commander";
import ts from "typescript";
import { ROOT } from "../support/command";
import { ENTRIES } from "../support/entries";

export const PROGRAM = "tests/released/program";

/** Compiles the released program against a checkout's entries. */
export function compile(root: string) {
  const entries = ENTRIES.map(([name, file]) => [name, file.replace(ROOT, root)] as const);
  const { config } = ts.readConfigFile(join(root, "tsconfig.json"), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, root);
  const files = ["index.ts", "other-entries.ts"].map((file) => join(root, PROGRAM, file));
  const paths = Object.fromEntries(entries.map(([name, file]) => [name, [file]]));
  const program = ts.createProgram(files, { ...options, paths, noEmit: true });
  const faults = files.flatMap((file) => program.getSemanticDiagnostics(program.getSourceFile(file)));
  return {
    faults: ts.formatDiagnostics(faults, ts.createCompilerHost(options)),
    exports: entries.flatMap(([entry, file]) => exportsOf(program, file).map((name) => `${entry} ${name}`)),
  };
}

/** Each export, and each public member that this package declares for it. */
function exportsOf(program: ts.Program, file: string): string[] {
  const checker = program.getTypeChecker();
  const isOurs = ({ declarations: [first] = [] }: ts.Symbol) =>
    first &&
    !first.getSourceFile().fileName.includes("/node_modules/") &&
    !(ts.getCombinedModifierFlags(first) & ts.ModifierFlags.NonPublicAccessibilityModifier);
  return checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)!)!)
    .flatMap((symbol) => {
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      const members = (type.isUnion() ? type.types : [type])
        .flatMap((each) => each.getProperties())
        .filter(isOurs);
      return [symbol.name, ...new Set(members.map(({ name }) => `${symbol.name}.${name}`))];
    });
}

export async function flagsOf(root: string): Promise<string[]> {
  const program = new Command();
  for (const name of ["check", "ask", "dev", "eval"])
    (await import(join(root, "cli", name, "command"))).register(program);
  return program.commands.flatMap((command) =>
    command.options.map(({ long }) => `${command.name()} ${long}`),
  );
}

export async function rulesOf(root: string): Promise<string[]> {
  return (await import(join(root, "policies/rules"))).RULES.map(({ name }) => name);
}

export function urnsOf(stack: { resources: { urn: string }[] }): string[] {
  return stack.resources.map(({ urn }) => urn.replace(/^urn:pulumi:\w+::[\w-]+::/, "")).sort();
}
