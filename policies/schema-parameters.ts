import { isRecord } from "../bedrock/json";

export interface Parameter {
  /** The names that lead to it. A list adds none. */
  path: string[];
  schema: Record<string, unknown>;
}

/** The keywords whose schemas describe the same parameter, or its items. */
const SAME_PARAMETER = ["anyOf", "oneOf", "allOf", "items", "prefixItems", "additionalProperties"];

/** Every value in a JSON Schema that has no properties of its own, at any depth. */
export function leafParameters(root: unknown): Parameter[] {
  const followed = new Set<string>();
  const open = new Set<string>();

  function walk(schema: unknown, path: string[]): Parameter[] {
    if (!isRecord(schema)) return [];
    const { $ref, properties } = schema;
    if (typeof $ref === "string") {
      // Once for each name that it goes by, and never inside itself.
      const visit = JSON.stringify([$ref, path.at(-1)]);
      if (followed.has(visit) || open.has($ref)) return [];
      followed.add(visit);
      open.add($ref);
      const found = walk(resolve(root, $ref), path);
      open.delete($ref);
      return found;
    }
    const parts = SAME_PARAMETER.flatMap((keyword) => schema[keyword]).filter(isRecord);
    if (!isRecord(properties) && parts.length === 0) return [{ path, schema }];
    return [
      ...Object.entries(isRecord(properties) ? properties : {}).flatMap(([name, inner]) =>
        walk(inner, [...path, name]),
      ),
      ...parts.flatMap((part) => walk(part, path)),
    ];
  }

  return walk(root, []);
}

function resolve(root: unknown, reference: string): unknown {
  const [start, ...steps] = reference.split("/");
  return start === "#"
    ? steps.reduce((node, step) => (isRecord(node) ? node[step] : undefined), root)
    : undefined;
}
