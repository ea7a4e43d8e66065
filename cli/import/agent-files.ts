import type { ProjectFiles } from "../init/write-project";
import type { Carrier } from "./carrier";
import type { CarriedAgent } from "./carry-agent";
import { sourceOf, unlessEmpty } from "./source-code";

export const LEFTOVERS_FILE = "not-carried.json";

/** One agent's folder: its definition, its texts, and what could not be carried. */
export function agentFiles(name: string, agent: CarriedAgent, carrier: Carrier): ProjectFiles {
  const leftovers = `${JSON.stringify(Object.fromEntries(carrier.leftovers), null, 2)}\n`;
  const files = {
    "agent.ts": definitionOf(name, agent, carrier),
    ...Object.fromEntries(carrier.files),
    ...(carrier.leftovers.size > 0 && { [LEFTOVERS_FILE]: leftovers }),
  };
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`agents/${name}/${path}`, text]));
}

function definitionOf(
  name: string,
  { args, identity, unusedStages }: CarriedAgent,
  carrier: Carrier,
): string {
  const hasIdentity = unlessEmpty(identity) !== undefined;
  const members = Object.entries(args).flatMap(([key, value]) =>
    value === undefined ? [] : `  ${key}: ${sourceOf(value, "  ")},`,
  );
  const paragraphs = [
    [
      'import { readFileSync } from "node:fs";',
      'import { join } from "node:path";',
      (hasIdentity || carrier.usesConfig) && 'import * as pulumi from "@pulumi/pulumi";',
      `import { StagedAgent${unusedStages ? ", type StagesArgs" : ""} } from "bedrock-stages";`,
    ],
    [
      carrier.usesConfig && "const config = new pulumi.Config();",
      'const read = (file: string) => readFileSync(join(__dirname, file), "utf8");',
    ],
    [
      `export const agent = new StagedAgent(${sourceOf(name)}, {`,
      ...members,
      hasIdentity && "  // Only prod takes the original's place. Any other stack makes an agent of its own.",
      hasIdentity && `  ...(pulumi.getStack() === "prod" && ${sourceOf(identity, "  ")}),`,
      "});",
    ],
    unusedStages && [
      "/** Move each into `stages` once the agent has the `knowledgeBases` or `memory` that it serves. */",
      `export const unusedStages: StagesArgs = ${sourceOf(unusedStages)};`,
    ],
  ];
  return `${paragraphs.flatMap((lines) => lines?.filter(Boolean).join("\n") ?? []).join("\n\n")}\n`;
}
