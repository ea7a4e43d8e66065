import { isRecord } from "../../../bedrock/json";

export type Schema = Record<string, unknown>;

export const MAX_DEPTH = 16;

const FORMATS: Record<string, string> = {
  uri: "https://example.com/",
  email: "someone@example.com",
  date: "1970-01-01",
  "date-time": "1970-01-01T00:00:00Z",
  uuid: "00000000-0000-0000-0000-000000000000",
};

/**
 * A value of a JSON Schema's shape. A field takes what `data` holds under its name, where that fits.
 * Otherwise free text is `text`, and anything else is the least that the schema allows.
 */
export function fillSchema(root: Schema, text: string, data: unknown[]): unknown {
  /** `value` cut down to the schema's fields, or undefined when it does not fit. */
  function fitted(unresolved: unknown, value: unknown): unknown {
    const schema = resolved(unresolved, root);
    if (Array.isArray(schema.enum)) return schema.enum.includes(value) ? value : undefined;
    if (schema.type === "integer") return Number.isInteger(value) ? value : undefined;
    if (schema.type === "array") {
      if (!Array.isArray(value)) return undefined;
      return value.map((item) => fitted(schema.items, item)).filter((item) => item !== undefined);
    }
    if (schema.type !== "object") return typeof value === schema.type ? value : undefined;
    if (!isRecord(value)) return undefined;
    const fields = fieldsOf(schema).map((field) => ({
      ...field,
      value: fitted(field.schema, value[field.name]),
    }));
    if (fields.some((field) => field.required && field.value === undefined)) return undefined;
    return Object.fromEntries(fields.map((field) => [field.name, field.value]));
  }

  function made(unresolved: unknown, depth: number): unknown {
    const schema = resolved(unresolved, root);
    if (depth > MAX_DEPTH) return null;
    if (schema.type === "array") {
      return Array.from({ length: Number(schema.minItems ?? 0) }, () => made(schema.items, depth + 1));
    }
    if (schema.type !== "object") return scalar(schema, text);
    const fields = fieldsOf(schema).map(({ name, schema: field, required }) => {
      const found = valuesNamed(name, data).map((value) => fitted(field, value));
      const value = found.find((each) => each !== undefined);
      return [name, value ?? (required ? made(field, depth + 1) : undefined)];
    });
    return Object.fromEntries(fields);
  }

  return made(root, 0);
}

/** The schema behind a reference, or the first of several choices. */
export function resolved(schema: unknown, root: Schema): Schema {
  if (!isRecord(schema)) return {};
  const { $ref, anyOf = schema.oneOf } = schema;
  if (Array.isArray(schema.type)) return { ...schema, type: schema.type[0] as unknown };
  if (Array.isArray(anyOf)) return resolved(anyOf[0], root);
  if (typeof $ref !== "string") return schema;
  const keys = $ref.split("/").slice(1);
  const target = keys.reduce<unknown>((node, key) => (isRecord(node) ? node[key] : undefined), root);
  return isRecord(target) ? target : {};
}

export function fieldsOf({ properties, required }: Schema) {
  return Object.entries(isRecord(properties) ? properties : {}).map(([name, schema]) => ({
    name,
    schema,
    required: Array.isArray(required) && required.includes(name),
  }));
}

function valuesNamed(name: string, data: unknown[]): unknown[] {
  return data.filter(isRecord).flatMap((record) => (Object.hasOwn(record, name) ? [record[name]] : []));
}

export function scalar(schema: Schema, text: string): unknown {
  if ("const" in schema) return schema.const;
  if (Array.isArray(schema.enum)) return schema.enum[0];
  if (schema.type === "boolean") return false;
  if (schema.type === "null") return null;
  if (schema.type === "number" || schema.type === "integer") return numberWithin(schema);
  const isFree = schema.format === undefined && schema.pattern === undefined;
  if (isFree)
    return text.slice(0, Number(schema.maxLength ?? Infinity)).padEnd(Number(schema.minLength ?? 0));
  const examples: unknown[] = Array.isArray(schema.examples) ? schema.examples : [];
  return examples[0] ?? FORMATS[String(schema.format)] ?? text;
}

function numberWithin(schema: Schema): number | undefined {
  const {
    minimum = -Infinity,
    maximum = Infinity,
    exclusiveMinimum = -Infinity,
    exclusiveMaximum = Infinity,
  } = schema as Record<string, number>;
  const [low, high] = [Math.max(minimum, exclusiveMinimum), Math.min(maximum, exclusiveMaximum)];
  return [0, 1, -1, low, high, low + 1, high - 1, (low + high) / 2].find(
    (value) => value >= minimum && value <= maximum && value > exclusiveMinimum && value < exclusiveMaximum,
  );
}
