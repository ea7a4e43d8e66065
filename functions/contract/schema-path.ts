import type { core } from "zod";

export type Schema = core.$ZodType;
export type Path = readonly PropertyKey[];

/** A declared field, an item of a list or a tuple, or a key that the model chose. */
type StepKind = "field" | "item" | "key";

export function definitionOf(schema: Schema) {
  return (schema as core.$ZodTypes)._zod.def;
}

/** The schema, and all that it wraps or chooses from: each of them describes the same value. */
export function layers(schema: Schema): Schema[] {
  return [schema, ...wrappedBy(schema).flatMap(layers)];
}

/** The schemas of one member of a value. There is none for a key that they do not declare. */
export function memberSchemas(schemas: Schema[], key: PropertyKey): Schema[] {
  return [...new Set(stepsInto(schemas, key).map(({ into }) => into))];
}

export function schemasAt(schema: Schema, path: Path): Schema[] {
  return path.reduce(memberSchemas, [schema]);
}

/** The fields of each kind of object that the schemas take. */
export function shapesOf(schemas: Schema[]): core.$ZodObjectDef[] {
  return schemas
    .flatMap(layers)
    .map(definitionOf)
    .filter((definition) => definition.type === "object");
}

/** Whether parsing may give another value than it was given, as a transform or `.trim()` does. */
export function transforms(schemas: Schema[]): boolean {
  return schemas
    .flatMap(layers)
    .map(definitionOf)
    .some(
      ({ type, checks = [] }) => type === "pipe" || checks.some(({ _zod }) => _zod.def.check === "overwrite"),
    );
}

/** Such as `items[2].url`. A key that the model chose is its text, and is shown as `*`. */
export function pathName(schema: Schema, path: Path): string {
  const steps = path.map((key, index) => {
    const kind = stepsInto(schemasAt(schema, path.slice(0, index)), key)[0]?.kind ?? "key";
    if (kind === "key") return ".*";
    return kind === "field" ? `.${String(key)}` : `[${String(key)}]`;
  });
  return steps.join("").replace(/^\./, "") || "the reply";
}

function wrappedBy(schema: Schema): readonly Schema[] {
  const definition = definitionOf(schema);
  if ("innerType" in definition) return [definition.innerType];
  if (definition.type === "lazy") return [(schema as core.$ZodLazy)._zod.innerType];
  if (definition.type === "union") return definition.options;
  if (definition.type === "pipe") return [definition.in, definition.out];
  return definition.type === "intersection" ? [definition.left, definition.right] : [];
}

function stepsInto(schemas: Schema[], key: PropertyKey): { kind: StepKind; into: Schema }[] {
  return schemas.flatMap(layers).flatMap((schema): { kind: StepKind; into: Schema }[] => {
    const definition = definitionOf(schema);
    const step = (kind: StepKind, into?: Schema | null) => (into ? [{ kind, into }] : []);
    if (typeof key === "number") {
      if (definition.type === "array") return step("item", definition.element);
      if (definition.type === "tuple") return step("item", definition.items[key] ?? definition.rest);
    } else if (definition.type === "object" && Object.hasOwn(definition.shape, key)) {
      return step("field", definition.shape[String(key)]);
    }
    return definition.type === "record" ? step("key", definition.valueType) : [];
  });
}
