import { normalize, resolve } from "node:path";
import { CannotRunError } from "../../local/errors";
import type { PolicyConfig } from "../../policies/config";
import { indexBy } from "../../policies/resources/graph";
import { counted } from "../report/terminal";
import { filesUnder, isFolder, mentionsAgent } from "./files";
import { checkScope, type CheckedAgent } from "./check-scope";
import { DEFAULT_LIMITS, type Limits } from "./limits";
import { readScopes, unitOf } from "./read";
import type { Report } from "./report/report";

const WHERE_TO_LOOK =
  "check reads API bodies, Terraform files, and CloudFormation and SAM templates. " +
  "For an agent that a Terraform module makes, check what terraform show -json prints for a plan.";

/** Checks files and folders. One that cannot be read is a failure in the report, and stops no other. */
export async function checkFiles(
  paths: string[],
  config: PolicyConfig = {},
  limits: Limits = DEFAULT_LIMITS,
): Promise<Report> {
  const failures: string[] = [];
  const notes: string[] = [];
  const files = await collect(paths, failures, filesAt);
  const units = indexBy(files, (file) => [resolve(unitOf(file))]);
  const agents = await collect([...units.values()], failures, async (unit) => {
    const found = await checkUnit(unit, config, limits);
    if (!found.length) notes.push(`No agent in ${unit.join(", ")}.`);
    return found;
  });
  if (!agents.length && !failures.length) {
    failures.push(`No agent found in ${paths.join(", ")}. ${WHERE_TO_LOOK}`);
  }
  return {
    agents: agents.length,
    source: counted(new Set(agents.map(({ place }) => place.file)).size, "file"),
    findings: agents.flatMap(({ findings }) => findings),
    unchecked: agents.flatMap(({ unchecked }) => unchecked),
    notes,
    failures,
  };

  async function filesAt(path: string): Promise<string[]> {
    if (isFolder(path))
      return collect(filesUnder(path), failures, async (file) => ((await mentionsAgent(file)) ? [file] : []));

    return [normalize(path)];
  }
}

/** A Terraform file's siblings are read for what they add, but only the agents in `files` are reported. */
async function checkUnit(files: string[], config: PolicyConfig, limits: Limits): Promise<CheckedAgent[]> {
  const wanted = new Set(files.map((file) => resolve(file)));
  const scopes = await readScopes(files[0] ?? "", limits);
  return scopes
    .flatMap((scope) => checkScope(scope, config))
    .filter(({ place }) => wanted.has(resolve(place.file)));
}

async function collect<T, U>(items: T[], failures: string[], work: (item: T) => Promise<U[]>): Promise<U[]> {
  const results: U[][] = [];
  for (const item of items) {
    try {
      results.push(await work(item));
    } catch (error) {
      if (!(error instanceof CannotRunError)) throw error;
      failures.push(error.message);
    }
  }
  return results.flat();
}
