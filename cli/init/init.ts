import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../components/package-root";
import { nextStepsText } from "./next-steps";
import { projectName, projectSkeleton } from "./skeleton";
import { writeProject, type ProjectFiles } from "./write-project";

/** The files of starter/, where the project is called "starter". */
const STARTER_FILES = [
  "README.md",
  "Pulumi.dev.yaml",
  "Pulumi.prod.yaml",
  "index.ts",
  "shops.ts",
  "agent.spec.ts",
  "evals/shops.yaml",
];

export function init(folder: string): void {
  const project = writeProject(folder, { ...starterFiles(projectName(folder)), ...projectSkeleton(folder) });
  console.log(nextStepsText(folder, project, ['npx bedrock-stages ask "Hello!"', "npm run dev"]));
}

function starterFiles(name: string): ProjectFiles {
  const contentOf = (path: string) => readFileSync(join(PACKAGE_ROOT, "starter", path), "utf8");
  return Object.fromEntries(
    STARTER_FILES.map((path) => [path, contentOf(path).replace(/\bstarter\b/g, name)]),
  );
}
