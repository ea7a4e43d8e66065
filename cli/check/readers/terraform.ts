import { basename } from "node:path";
import { filesIn, readText } from "../files";
import type { Limits } from "../limits";
import type { Resource, ResourceKind, Scope } from "../resource";
import { parseHcl } from "../syntax/hcl";
import { parseJson } from "../syntax/json";
import { at, entriesOf, mapping, oneOrMany, textOf, type Tree } from "../tree";
import { evaluate, moduleContext } from "./terraform-expressions";
import { isTerraformFile, TERRAFORM_KINDS } from "./terraform-types";

/** A module is every `.tf` and `.tf.json` file in one folder. */
export async function readTerraformModule(folder: string, limits: Limits): Promise<Scope> {
  const bodies: Tree[] = [];
  for (const file of moduleFiles(folder)) {
    const text = await readText(file, limits);
    bodies.push(
      ...(/\.tf$/i.test(file) ? [await parseHcl(text, file, limits)] : parseJson(text, file, limits)),
    );
  }
  const declared = (type: string) => new Map(bodies.flatMap((body) => members(at(body, type))));
  const context = moduleContext(
    folder,
    { locals: declared("locals"), variables: declared("variable") },
    limits,
  );

  const scope: Scope = [];
  for (const resource of withOverrides(bodies.flatMap(resourcesIn))) {
    const properties = await evaluate(resource.properties, context);
    if (textOf(at(properties, "count")) !== "0") scope.push({ ...resource, properties });
  }
  return scope;
}

/** In the order in which Terraform loads them: override files last, and hidden files never. */
function moduleFiles(folder: string): string[] {
  const files = filesIn(folder).filter((file) => isTerraformFile(file) && !basename(file).startsWith("."));
  return [...files.filter((file) => !isOverride(file)), ...files.filter(isOverride)];
}

function isOverride(file: string): boolean {
  return /(^|_)override\.tf(\.json)?$/.test(basename(file));
}

/** In JSON syntax, any level of a block may be an object or a list of objects. */
function members(tree: Tree | undefined): [string, Tree][] {
  return oneOrMany(tree).flatMap(entriesOf);
}

function resourcesIn(body: Tree): Resource[] {
  const declared = (kind: ResourceKind, prefix: string, blocks: Tree | undefined) =>
    members(blocks).flatMap(([name, block]) =>
      oneOrMany(block).map((properties) => ({
        kind,
        address: `${prefix}.${name}`,
        place: block.place,
        properties,
      })),
    );
  return [
    ...members(at(body, "resource")).flatMap(([type, blocks]) => {
      const kind = TERRAFORM_KINDS.get(type);
      return kind ? declared(kind, type, blocks) : [];
    }),
    ...declared("nested", "module", at(body, "module")),
  ];
}

/** An override file replaces a resource's arguments one by one. */
function withOverrides(resources: Resource[]): Resource[] {
  const merged: Resource[] = [];
  const originals = new Map<string, Resource>();
  for (const resource of resources) {
    const original = isOverride(resource.place.file) ? originals.get(resource.address) : undefined;
    if (original) {
      original.properties = mapping(
        [original.properties, resource.properties].flatMap(entriesOf),
        original.place,
      );
    } else {
      originals.set(resource.address, resource);
      merged.push(resource);
    }
  }
  return merged;
}
