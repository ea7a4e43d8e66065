import { dirname } from "node:path";
import { readText } from "./files";
import type { Limits } from "./limits";
import { readApiBodies } from "./readers/api";
import { isCloudFormation, readCloudFormation } from "./readers/cloudformation";
import { isTerraformPlan, readTerraformPlan } from "./readers/terraform-plan";
import { isTerraformFile } from "./readers/terraform-types";
import type { Scope } from "./resource";
import { parseJson } from "./syntax/json";
import type { Tree } from "./tree";

/** What is read to check a file: the file, or for Terraform the folder that is its module. */
export function unitOf(file: string): string {
  return isTerraformFile(file) ? dirname(file) : file;
}

/** The HCL and YAML parsers take longer to load than most checks take to run, so they load on demand. */
export async function readScopes(file: string, limits: Limits, read = readDocument): Promise<Scope[]> {
  if (isTerraformFile(file)) {
    const { readTerraformModule } = await import("./readers/terraform");
    return [await readTerraformModule(unitOf(file), limits)];
  }
  const text = await readText(file, limits);
  const isJson = /\.json$/i.test(file) || (!/\.ya?ml$/i.test(file) && /^\s*[[{]/.test(text));
  const parse = isJson ? parseJson : (await import("./syntax/yaml")).parseYaml;
  return parse(text, file, limits).map((document) => read(document));
}

export function readDocument(document: Tree): Scope {
  if (isTerraformPlan(document)) return readTerraformPlan(document);
  return isCloudFormation(document) ? readCloudFormation(document) : readApiBodies(document);
}
