import type { JsonSchema } from "../../bedrock/tools";

type Schema = JsonSchema & { definitions?: JsonSchema["$defs"]; allOf?: Schema[] };

/**
 * A pinned schema as the model is given it: a plain list of parameters, since Nova refuses other keywords at the
 * top. The arguments are still checked against the whole schema.
 */
export function offeredSchema(pinned: Record<string, unknown>): JsonSchema {
  const root = JSON.parse(JSON.stringify(pinned, withModernReferences)) as Schema;
  const $defs = { ...root.definitions, ...root.$defs };
  const seen = new Set<Schema>();

  function parametersOf(schema: Schema | undefined): Required<Pick<JsonSchema, "properties" | "required">> {
    if (!schema || seen.has(schema)) return { properties: {}, required: [] };
    seen.add(schema);
    const target = $defs[schema.$ref?.replace("#/$defs/", "") ?? ""];
    const all = [target, ...(schema.allOf ?? [])].map(parametersOf);
    const some = (schema.anyOf ?? schema.oneOf ?? []).map(parametersOf);
    const properties = new Map<string, JsonSchema>();
    for (const [name, choice] of some.flatMap((each) => Object.entries(each.properties))) {
      const earlier = properties.get(name);
      properties.set(name, earlier ? { anyOf: [earlier, choice] } : choice);
    }
    const own = [...all, schema].flatMap((each) => Object.entries(each.properties ?? {}));
    const inEvery = some[0]?.required.filter((name) => some.every(({ required }) => required.includes(name)));
    return {
      properties: Object.fromEntries([...properties, ...own]),
      required: [
        ...new Set([...all, schema, { required: inEvery }].flatMap(({ required = [] }) => required)),
      ],
    };
  }

  const parameters = parametersOf(root);
  const { additionalProperties } = root;
  const isFreeForm = Boolean(additionalProperties) && Object.keys(parameters.properties).length === 0;
  return {
    type: "object",
    ...parameters,
    ...(isFreeForm && { additionalProperties }),
    ...(Object.keys($defs).length > 0 && { $defs }),
  };
}

/** Older drafts keep in `definitions` what the newer keep in `$defs`. */
function withModernReferences(key: string, value: unknown): unknown {
  return key === "$ref" && typeof value === "string" ? value.replace("#/definitions/", "#/$defs/") : value;
}
