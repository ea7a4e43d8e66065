import { Module } from "node:module";
import { ModuleExport } from "./from-module";

const IN_ZOD = /[\\/]node_modules[\\/]zod[\\/]/;

/** The export that a schema is, so that a bundle can import it. Undefined when no finished module exports it. */
export function exportOf(schema: unknown): ModuleExport | undefined {
  const modules = Object.values(require.cache).flatMap((module) =>
    module instanceof Module && module.loaded && !IN_ZOD.test(module.id) ? [module] : [],
  );
  // First, since another module may pass the schema on and also import what a bundle must not.
  const usersOfZod = modules.filter(({ children }) => children.some(({ id }) => IN_ZOD.test(id)));
  for (const module of [...usersOfZod, ...modules]) {
    const exported = Object(module.exports) as Record<string, unknown>;
    // Many packages load more code in a getter, so only a likely module's are called.
    const mayCall = usersOfZod.includes(module);
    const name = Object.keys(exported).find(
      (key) => (mayCall ? exported[key] : Object.getOwnPropertyDescriptor(exported, key)?.value) === schema,
    );
    if (name !== undefined) return new ModuleExport(module.filename, name);
  }
  return undefined;
}
