import { dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { DefinitionError } from "../errors";
import { PACKAGE_ROOT } from "../package-root";

/** A function that is bundled from its file, and never meets the closure serializer. */
export class ModuleExport<Type = never> {
  /** Never set. It lets tsc compare the export with what is wanted of it. */
  declare readonly type?: Type;

  constructor(
    /** An absolute path, or a package's name. */
    readonly module: string,
    readonly exportName: string,
  ) {}
}

/** A function written in the program, or one named with `fromModule`. */
export type Callback<F> = F | ModuleExport<F>;

/**
 * Names an exported function by a path that is worked out. tsc cannot check this form.
 *
 * @param path Relative to the folder that the program runs in, as a Pulumi asset's is; or a package's name.
 */
export function fromModule(path: string, exportName?: string): ModuleExport;
/**
 * Not for calling. Since one generic overload returns a function, tsc checks each call of `fromModule`
 * only after it has inferred the schema beside it.
 */
export function fromModule<Type>(module: never, exportName: never, unused: Type): () => Type;
/**
 * Names an exported function, for code that outgrows a closure. Its module may hold SDK clients,
 * classes and schemas. tsc checks the export's type, and the program never loads the module.
 *
 * @example fromModule(() => import("./orders"), "findOrder")
 */
export function fromModule<Module, Name extends keyof Module & string>(
  module: () => Promise<Module>,
  exportName: Name,
): ModuleExport<Module[Name]>;
export function fromModule(module: unknown, exportName = "default"): unknown {
  const [path, base] = typeof module === "string" ? [module, "."] : [importedBy(module), callersFolder()];
  return new ModuleExport(path.startsWith(".") ? resolve(base, path) : path, exportName);
}

/** For CommonJS, tsc turns `import()` into `require()`. */
const IMPORT = /\b(?:import|require)\(\s*(["'`])((?:(?!\1)[^$\\]|\$(?!\{))+)\1\s*\)/g;

function importedBy(load: unknown): string {
  const [only, ...others] = typeof load === "function" ? String(load).matchAll(IMPORT) : [];
  if (only?.[2] && others.length === 0) return only[2];
  throw new DefinitionError(
    'fromModule() takes one import with its path written out: fromModule(() => import("./orders"), "findOrder").',
  );
}

/** An import is relative to the file that holds it. */
function callersFolder(): string {
  const original = Object.getOwnPropertyDescriptors(Error);
  const trace: { stack?: NodeJS.CallSite[] } = {};
  Object.assign(Error, { stackTraceLimit: 1, prepareStackTrace: (_: Error, sites: unknown) => sites });
  Error.captureStackTrace(trace, fromModule);
  const file = trace.stack?.[0]?.getFileName() ?? "";
  Reflect.deleteProperty(Error, "prepareStackTrace");
  Object.defineProperties(Error, original);
  if (file.startsWith("file:")) return dirname(fileURLToPath(file));
  return isAbsolute(file) ? dirname(file) : ".";
}

/** An export of our own run-time code, such as `functions/tool/secrets`. */
export function ownModule(path: string, exportName: string): ModuleExport {
  return new ModuleExport(join(PACKAGE_ROOT, `${path}.ts`), exportName);
}
