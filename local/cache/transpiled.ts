import { createRequire } from "node:module";
import type { Service } from "ts-node";
import type { CacheStore } from "./store";

interface SourceMapSupport {
  install(options: { environment: "node"; retrieveFile: (path: string) => string }): void;
}

/** Has the ts-node that Pulumi registered skip each file that it has transpiled before, with the same settings. */
export function cacheTranspiling(store: CacheStore): void {
  const service = Reflect.get(process, Symbol.for("ts-node.register.instance")) as Service | undefined;
  if (!service) return;
  const { transpileOnly, transpiler, swc, transformers, moduleTypes } = service.options;
  // Otherwise a file's output depends on other files, or on a plug-in's code.
  if (!transpileOnly || transpiler || swc || transformers) return;

  const ofTsNode = createRequire(require.resolve("ts-node"));
  const { VERSION } = ofTsNode("ts-node") as { VERSION: string };
  const settings = JSON.stringify([VERSION, service.ts.version, service.config.options, moduleTypes]);
  const transpile = service.compile.bind(service);
  const outputs = new Map<string, string>();
  service.compile = (source, file) => {
    const key = ["transpiled", settings, file, source].join("\0");
    let output = store.get(key);
    if (output === undefined) store.set(key, (output = transpile(source, file)));
    outputs.set(file, output);
    return output;
  };
  // Each output ends in its source map. ts-node knows only of those that it made in this process.
  const sourceMaps = ofTsNode("@cspotcode/source-map-support") as SourceMapSupport;
  sourceMaps.install({ environment: "node", retrieveFile: (path) => outputs.get(path) ?? "" });
}
