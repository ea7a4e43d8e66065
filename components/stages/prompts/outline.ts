import type { core } from "zod";
import { isRecord } from "../../../bedrock/json";

type Schema = core.JSONSchema.JSONSchema;

/**
 * A schema's shape on one line, such as `{"state": "open" | "shut", "ids": [number]}`. It is not JSON, so a model
 * that only copies it has written no reply.
 */
export function outlineOf(root: Schema): string {
  function outline(given: unknown, references: string[]): string {
    const schema: Schema = isRecord(given) ? given : {};
    const { $ref, type, properties, items } = schema;
    const inner = (part: unknown) => outline(part, references);
    if ($ref !== undefined) {
      const target = root.$defs?.[$ref.replace("#/$defs/", "")];
      return references.includes($ref) ? "…" : outline(target, [...references, $ref]);
    }
    const values = "const" in schema ? [schema.const] : schema.enum;
    const choices =
      values?.map((value) => JSON.stringify(value)) ?? (schema.anyOf ?? schema.oneOf)?.map(inner);
    if (choices) return choices.join(" | ");
    if (type === "array") return `[${(schema.prefixItems ?? [items]).map(inner).join(", ")}]`;
    if (!properties) return [type ?? "…"].flat().join(" | ");
    const fields = Object.entries(properties).map(
      ([name, field]) => `${JSON.stringify(name)}: ${inner(field)}`,
    );
    return `{${fields.join(", ")}}`;
  }
  return outline(root, ["#"]);
}
