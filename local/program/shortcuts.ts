// Work that Pulumi does for an engine or a debugger, and that changes nothing which a program registers.
import { Session } from "node:inspector";
import { createRequire, Module } from "node:module";
import { orNothing } from "../cache/store";

/** Has `require` give these exports in place of a file's. */
export function standInFor(file: string, exports: object): void {
  require.cache[file] = Object.assign(new Module(file), { exports, loaded: true });
}

/** Pulumi loads npm's 500 modules at its start, and uses them only for its own `CallbackFunction`. */
export function loadNpmOnDemand(): void {
  const ofPulumi = createRequire(require.resolve("@pulumi/pulumi"));
  const file = orNothing(() => ofPulumi.resolve("@npmcli/arborist"));
  if (!file) return;
  standInFor(file, {
    __esModule: true,
    get Arborist(): unknown {
      Reflect.deleteProperty(require.cache, file);
      const real: unknown = ofPulumi(file);
      return (real as { Arborist: unknown }).Arborist;
    },
  });
}

/** The closure serializer starts V8's debugger, which hashes every loaded script, only to name files in errors. */
export function skipDebugger(): void {
  const post = Reflect.get(Session.prototype, "post") as (...args: unknown[]) => void;
  Session.prototype.post = function (this: Session, method: string, ...rest: unknown[]) {
    post.call(this, method === "Debugger.enable" ? "Debugger.disable" : method, ...rest);
  };
}

const BOOKKEEPING = /@pulumi[\\/]pulumi[\\/](resource|runtime[\\/]debuggable)\.js$/;

/** Pulumi takes a stack trace for every resource and promise, and ts-node maps each to TypeScript's lines. */
export function skipPulumisStackTraces(): void {
  const format = Reflect.get(Error, "prepareStackTrace") as typeof Error.prepareStackTrace | undefined;
  if (!format) return;
  Error.prepareStackTrace = (error, sites): unknown => {
    const isBookkeeping = error.message === "" && BOOKKEEPING.test(sites[0]?.getFileName() ?? "");
    return isBookkeeping ? "Error" : format(error, sites);
  };
}
