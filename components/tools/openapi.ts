import { isRecord } from "../../bedrock/json";
import { readYaml } from "../../bedrock/yaml";
import { DefinitionError, refuseProblems } from "../errors";

const METHODS = new Set(["get", "put", "post", "delete", "patch", "head", "options"]);

/** Reads an action group's OpenAPI document, and refuses one that a model could not call. */
export function readOpenApi(group: string, source: string | object) {
  const subject = `\`actionGroups.${group}.openApi\``;
  const document = typeof source === "string" ? parseText(subject, source) : source;
  if (!isRecord(document) || !String(document.openapi).startsWith("3.") || !isRecord(document.paths)) {
    throw new DefinitionError(
      `${subject} is not an OpenAPI 3 document with \`paths\`. Give the document itself, not a file's name.`,
    );
  }
  const problems: string[] = [];
  const descriptions: string[] = [];
  for (const [path, item] of Object.entries(document.paths)) {
    for (const [method, operation] of Object.entries(isRecord(item) ? item : {})) {
      if (!METHODS.has(method) || !isRecord(operation)) continue;
      if (typeof operation.description === "string") descriptions.push(operation.description);
      else
        problems.push(
          `${method.toUpperCase()} ${path} has no \`description\`, which Bedrock requires. Add one.`,
        );
    }
  }
  refuseProblems(subject, problems);
  return { document, descriptions };
}

function parseText(subject: string, text: string): unknown {
  try {
    return readYaml(text).value;
  } catch (error) {
    throw new DefinitionError(`${subject} is neither JSON nor YAML. ${(error as Error).message}`);
  }
}
