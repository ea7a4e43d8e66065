import { stringify } from "yaml";
import type { ProjectFiles } from "../init/write-project";
import { camelCase } from "./source-code";

export const REPORT_FILE = "import-report.txt";

const SPEC = `/// <reference types="mocha" />
import assert from "node:assert/strict";
import { loadStack, type TestStack } from "bedrock-stages/testing";

describe("the imported stack", () => {
  let stack: TestStack;
  before(async () => (stack = await loadStack({ policyConfig: "policy-config.json" })));
  after(() => stack.close());

  it("has no fault that would stop a deployment", () => {
    const errors = stack.findings.filter(({ severity }) => severity === "error");
    assert.deepEqual(errors, []);
  });
});
`;

const CASES = `version: 1

cases:
  - name: a greeting needs no tool
    say: Hello!
    expect: { calls: 0 }
`;

/** What stands round the agents' folders: the program, its stacks, a test, an eval case and a README. */
export function projectFiles(project: string, agents: string[], region: string): ProjectFiles {
  const stack = stringify({ config: { "aws:region": region } });
  return {
    "index.ts": programOf(agents),
    "Pulumi.dev.yaml": stack,
    "Pulumi.prod.yaml": stack,
    "agent.spec.ts": SPEC,
    "evals/greeting.yaml": CASES,
    "README.md": readmeOf(project, region),
  };
}

function programOf(agents: string[]): string {
  const imports = agents.map(
    (name) => `import { agent as ${camelCase(name)}Agent } from "./agents/${name}/agent";\n`,
  );
  const apis = agents.map((name) => {
    const id = camelCase(name);
    const outputs = agents.length > 1 ? `url: ${id}Url, httpUrl: ${id}HttpUrl` : "url, httpUrl";
    return `export const { ${outputs} } = new ChatApi("${name}", { agent: ${id}Agent, http: true });\n`;
  });
  return ['import { ChatApi } from "bedrock-stages";\n', ...imports, "\n", ...apis].join("");
}

function readmeOf(project: string, region: string): string {
  return `# ${project}

Imported with bedrock-stages. Each folder in \`agents/\` holds one agent: its definition in \`agent.ts\`, and its prompts as text.

Read \`${REPORT_FILE}\` first. It lists what you must supply, what was not carried, what changed, and the faults that came along.
Config keys go in \`Pulumi.dev.yaml\` and \`Pulumi.prod.yaml\`, as \`${project}:KEY: VALUE\`. Both stacks are in ${region}.

These need no AWS account:

\`\`\`sh
npm install
npm run check
npx bedrock-stages ask "Hello!"
npm run dev
npm test
\`\`\`

Your own Lambdas and knowledge bases do not exist on this machine, so stub them in \`bedrock-stages.local.ts\`.

The \`prod\` stack has the original's name and role, and adopts it if the input had its id. Follow "The whole agent" in
bedrock-stages' docs/adopting.md before you deploy it.
`;
}
