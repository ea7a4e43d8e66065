import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { withAncestors } from "../cache/disk-state";

const WHY = "since Pulumi's closure serializer needs CommonJS";

/** The line to change, when a program failed because CommonJS and ES modules were mixed. */
export function moduleFormatCure(error: NodeJS.ErrnoException): string | undefined {
  const { code, message } = error;
  const shared = code === "ERR_REQUIRE_ESM" && /ES Module: (.+\.tsx?)$/m.exec(message)?.[1];
  if (shared) {
    const pattern = `${relative(".", dirname(shared)).replaceAll("\\", "/") || "."}/**`;
    return (
      `${relative(".", shared)} is in a package of ES modules. Have it compiled as CommonJS, by adding this ` +
      `to tsconfig.json: "ts-node": { "moduleTypes": { ${JSON.stringify(pattern)}: "cjs" } }`
    );
  }
  const isMixed =
    code === "ERR_MODULE_NOT_FOUND" ||
    /in ES module scope|import statement outside a module|Unexpected token 'export'/.test(message);
  if (!isMixed) return undefined;
  const manifest = withAncestors([process.cwd()])
    .map((folder) => join(folder, "package.json"))
    .find(existsSync);
  const tsconfig = process.env.PULUMI_NODEJS_TSCONFIG_PATH ?? "tsconfig.json";
  const changes = [
    ...changeIn(manifest, /"type"\s*:\s*"module"/, '"type": "commonjs"'),
    ...changeIn(tsconfig, /"module"\s*:\s*"(es\w+|preserve)"/i, '"module": "commonjs"'),
  ];
  return changes.length > 0 ? `Change ${changes.join(", and ")}, ${WHY}.` : undefined;
}

function changeIn(file: string | undefined, wrong: RegExp, right: string): string[] {
  const found = file && existsSync(file) && wrong.exec(readFileSync(file, "utf8"));
  if (!found) return [];
  const line = found.input.slice(0, found.index).split("\n").length;
  return [`${found[0]} to ${right} at ${relative(".", file)}:${line}`];
}
