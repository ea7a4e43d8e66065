import { DEFAULT_REGION } from "../../local/account";
import { child } from "../check/api-shape";
import type { Limits } from "../check/limits";
import type { Resource } from "../check/resource";
import { textOf } from "../check/tree";
import { nextStepsText } from "../init/next-steps";
import { projectName, projectSkeleton } from "../init/skeleton";
import { writeProject } from "../init/write-project";
import { agentFiles } from "./agent-files";
import { Carrier } from "./carrier";
import { carryAgent } from "./carry-agent";
import { projectFiles, REPORT_FILE } from "./project-files";
import { reportText } from "./report";
import { camelCase, freeName, slugOf } from "./source-code";
import { readSources } from "./sources";

export async function importAgents(paths: string[], folder: string, limits: Limits): Promise<void> {
  const { files, report } = await importedProject(paths, projectName(folder), limits);
  const written = writeProject(folder, { ...files, ...projectSkeleton(folder) });
  console.log([report, nextStepsText(folder, written, ["npm run check"])].filter(Boolean).join("\n\n"));
}

/** All of the project that comes from the input, and the report on it. */
export async function importedProject(paths: string[], project: string, limits: Limits) {
  const { agents, remarks } = await readSources(paths, limits);
  const names: string[] = [];
  const folders = agents.map((source) => {
    const isTaken = (candidate: string) => names.map(camelCase).includes(camelCase(candidate));
    const name = freeName(slugOf(nameOf(source.agent), "agent"), isTaken);
    names.push(name);
    const carrier = new Carrier(agents.length > 1 ? name : "");
    const files = agentFiles(name, carryAgent(source, carrier), carrier);
    remarks.push(...carrier.remarks);
    return Object.entries(files);
  });
  const region = agents.map(({ agent }) => regionOf(agent)).find(Boolean) ?? DEFAULT_REGION;
  const report = reportText(
    remarks,
    agents.flatMap(({ findings }) => findings),
  );
  const files = {
    ...projectFiles(project, names, region),
    ...Object.fromEntries(folders.flat()),
    [REPORT_FILE]: `${report || "Everything was carried over as it was."}\n`,
  };
  return { files, report };
}

function nameOf({ properties, address }: Resource): string {
  return textOf(child(properties, "agentName")) ?? address.replace(/^.*\./, "");
}

function regionOf({ properties }: Resource): string | undefined {
  return /^arn:[\w-]+:bedrock:([a-z\d-]+):/.exec(textOf(child(properties, "agentArn")) ?? "")?.[1];
}
