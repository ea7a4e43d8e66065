import type { core } from "zod";
import { PARAMETER_TYPES, type ParameterDefinition } from "../../bedrock/action-groups";
import { isRecord } from "../../bedrock/json";
import type { JsonSchema } from "../../bedrock/tools";

type Schema = core.JSONSchema.JSONSchema;

const MAX_DESCRIPTION = 500;

/** A tool's parameters as Bedrock Agents describes them. What it has no field for goes into the description. */
export function parameterDefinitions(inputSchema: JsonSchema): Record<string, ParameterDefinition> {
  const root = inputSchema as Schema;
  const entries = Object.entries(root.properties ?? {}).map(([name, property]) => {
    const schema = simplified(property, root);
    // Bedrock has no null. A parameter that is left out stands for one.
    const required = (root.required?.includes(name) ?? false) && !isNullable(schema);
    return [name, { ...(describeFlat(schema, root) ?? describeNested(schema, root)), required }] as const;
  });
  return Object.fromEntries(entries);
}

/** What Bedrock Agents would refuse in these. */
export function parameterProblems(parameters: Record<string, ParameterDefinition>): string[] {
  return Object.entries(parameters)
    .filter(([, { description = "" }]) => description.length > MAX_DESCRIPTION)
    .map(
      ([name]) =>
        `The description of parameter "${name}", with its allowed values or its shape, is over ${MAX_DESCRIPTION} ` +
        'characters. Shorten or split it, or use runtime "converse".',
    );
}

/** Follows a reference, and reads a union of literals of one type as an enum. */
function simplified(property: unknown, root: Schema): Schema {
  if (!isRecord(property)) return {};
  const { $ref, anyOf, ...own } = property as Schema;
  const schema = { ...root.$defs?.[$ref?.replace("#/$defs/", "") ?? ""], ...own };
  const type = anyOf?.[0]?.type;
  if (!anyOf?.every((choice) => choice.type === type && choice.const !== undefined))
    return { ...schema, ...(anyOf && { anyOf }) };
  return { ...schema, type, enum: anyOf.flatMap((choice) => choice.const ?? []) };
}

function describeFlat(schema: Schema, root: Schema): Omit<ParameterDefinition, "required"> | undefined {
  const type = PARAMETER_TYPES.find((each) => each === schema.type);
  const item = type === "array" ? simplified(schema.items, root) : undefined;
  const isScalar = (each: Schema) =>
    each.type !== "array" && PARAMETER_TYPES.some((one) => one === each.type);
  if (!type || (item && (!isScalar(item) || schema.prefixItems))) return undefined;
  const sentences = [
    sentence(schema.description),
    item && `A JSON array of ${String(item.type)}s.`,
    ...constraints(item ?? schema),
    schema.default !== undefined && `Default: ${JSON.stringify(schema.default)}.`,
  ];
  return { type, description: sentences.filter(Boolean).join(" ") || undefined };
}

/** It travels as JSON text, so the model is shown its shape: with each field's description, if those fit. */
function describeNested(schema: Schema, root: Schema): Omit<ParameterDefinition, "required"> {
  const [full = "", brief = ""] = [true, false].map((described) =>
    [sentence(schema.description), `JSON text of this shape: ${shapeOf(schema, root, described)}`]
      .filter(Boolean)
      .join(" "),
  );
  return { type: "string", description: full.length <= MAX_DESCRIPTION ? full : brief };
}

/** Such as `[{"sku": string, "count"?: integer}]`. */
function shapeOf(
  given: unknown,
  root: Schema,
  described: boolean,
  within: unknown[] = [],
  room = { parts: MAX_DESCRIPTION },
): string {
  // Definitions that refer to one another unfold without bound, and a shape this long is over the limit anyway.
  if (room.parts-- < 0) return "more";
  const reference = isRecord(given) ? given.$ref : undefined;
  if (reference === "#" || (reference && within.includes(reference))) return "the same shape again";
  const inner = (each: unknown) => shapeOf(each, root, described, [...within, reference], room);
  const schema = simplified(given, root);
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.map(inner).join(" | ");
  if (schema.type === "array") return `[${(schema.prefixItems ?? [schema.items]).map(inner).join(", ")}]`;
  if (schema.type !== "object") return [schema.type ?? "any"].flat().join(" | ");
  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => {
    const own = simplified(field, root);
    const note = [sentence(own.description), ...constraints({ ...own, enum: undefined, const: undefined })]
      .filter(Boolean)
      .join(" ");
    return `${JSON.stringify(name)}${schema.required?.includes(name) ? "" : "?"}: ${inner(field)}${described && note ? ` (${note})` : ""}`;
  });
  return `{${fields.join(", ") || `any key: ${inner(schema.additionalProperties)}`}}`;
}

function isNullable({ type, anyOf = [] }: Schema): boolean {
  return [type, ...anyOf.map((choice) => choice.type)].flat().includes("null");
}

function sentence(text: string | undefined): string | undefined {
  return text?.trim().replace(/(?<![.?!])$/, ".");
}

function constraints({ enum: choices, const: only, format, minimum, maximum }: Schema): (string | false)[] {
  const values = only === undefined ? choices : [only];
  return [
    values !== undefined && `One of: ${values.map((value) => JSON.stringify(value)).join(", ")}.`,
    format !== undefined && `Format: ${format === "date" ? "YYYY-MM-DD" : format}.`,
    minimum !== undefined && `At least ${minimum}.`,
    maximum !== undefined && `At most ${maximum}.`,
  ];
}
