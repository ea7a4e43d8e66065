import { isRecord } from "../../bedrock/json";
import { ModuleExport } from "./from-module";
import { BundledSchema } from "./schema";
import { type AnyFunction, serializeCallback } from "./serialize";

export const CALLBACK_PREFIX = "callback:";

/** Writes a bundle's entry module: an expression for a tree of values, and the imports that it needs. */
export class Entry {
  /** The serialized callbacks, by the name that the entry imports each as. */
  readonly callbacks = new Map<string, string>();
  private readonly imports: string[] = [];

  constructor(private readonly label: string) {}

  async source(factory: ModuleExport, options: unknown): Promise<string> {
    const call = `${this.importOf(factory)}(${await this.expression(options, [])})`;
    return [...this.imports, `export const handler = ${call};`].join("\n");
  }

  private async expression(value: unknown, path: string[]): Promise<string> {
    if (value instanceof ModuleExport) return this.importOf(value);
    if (value instanceof BundledSchema) return this.schema(value, path);
    if (typeof value === "function") return (await this.callback(value as AnyFunction, path)).identifier;
    if (!isRecord(value)) return value === undefined ? "undefined" : JSON.stringify(value);
    const members: string[] = [];
    for (const [key, member] of Object.entries(value)) {
      if (member === undefined) continue;
      members.push(`[${JSON.stringify(key)}]: ${await this.expression(member, [...path, key])}`);
    }
    return `{ ${members.join(", ")} }`;
  }

  private async schema(schema: BundledSchema, path: string[]): Promise<string> {
    if (schema.source instanceof ModuleExport) return this.importOf(schema.source);
    const { identifier, text } = await this.callback(schema.source, path);
    const members = schema
      .members(text)
      .map((name) => `${name}: ${this.importOf(new ModuleExport(ZOD, name))}`);
    return `${identifier}({ ${members.join(", ")} })`;
  }

  private async callback(callback: AnyFunction, path: string[]) {
    const text = await serializeCallback(`${this.label}: \`${path.join(".")}\``, callback);
    const module = `${CALLBACK_PREFIX}${path.join(".")}`;
    this.callbacks.set(module, text);
    return { identifier: this.importOf(new ModuleExport(module, "handler")), text };
  }

  private importOf({ module, exportName }: ModuleExport<unknown>): string {
    const identifier = `import${this.imports.length}`;
    this.imports.push(
      `import { ${JSON.stringify(exportName)} as ${identifier} } from ${JSON.stringify(module)};`,
    );
    return identifier;
  }
}

/** Resolved to the zod that this package depends on, which is the one that the schema was checked with. */
export const ZOD = "bedrock-stages:zod";
