import { basename, resolve } from "node:path";
import { stringify } from "yaml";
import { PACKAGE_ROOT } from "../../components/package-root";
import { RULES } from "../../policies/rules";
import { manifestOf } from "./manifest";
import { packageSource } from "./package-source";
import type { ProjectFiles } from "./write-project";

const POLICY_CONFIG = "policy-config.json";
const POLICY_FLAGS = `--policy-pack node_modules/bedrock-stages/dist/policy-pack --policy-pack-config ${POLICY_CONFIG}`;

/** A project's name is part of its resources' names, which AWS keeps short. */
const MAX_NAME_LENGTH = 32;

/** Config under these names belongs to Pulumi or its provider, and npm refuses a package that depends on itself. */
const RESERVED_NAMES = ["aws", "pulumi", "bedrock-stages"];

const TSCONFIG = {
  compilerOptions: {
    target: "es2022",
    module: "commonjs",
    moduleResolution: "bundler",
    types: ["node"],
    rootDir: ".",
    strict: true,
    skipLibCheck: true,
  },
};

const MOCHA = { require: ["ts-node/register/transpile-only"], spec: "*.spec.ts", timeout: 120_000 };

/** The folder's name, as one that npm, Pulumi and AWS all take. */
export function projectName(folder: string): string {
  const words = basename(resolve(folder))
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z\d]+/g);
  const name = (words ?? []).join("-").slice(0, MAX_NAME_LENGTH).replace(/-$/, "");
  return /^[a-z]/.test(name) && !RESERVED_NAMES.includes(name) ? name : ["agent", name].join(name && "-");
}

/** All that a project needs beside its program (`index.ts`), its stack files and its README. */
export function projectSkeleton(folder: string, node = process.versions.node): ProjectFiles {
  const name = projectName(folder);
  const source = packageSource(PACKAGE_ROOT, resolve(folder));
  const optInRules = RULES.filter(({ severity }) => severity === "off");
  return {
    "package.json": json(projectManifest(name, source.specifier, node)),
    "Pulumi.yaml": stringify({ name, runtime: "nodejs", main: "index.ts" }),
    "tsconfig.json": json(TSCONFIG),
    [POLICY_CONFIG]: json(Object.fromEntries(optInRules.map((rule) => [rule.name, "mandatory"]))),
    ".mocharc.json": json(MOCHA),
    ".gitignore": "node_modules/\n",
    ...source.files,
  };
}

const LAST_PULUMI_FOR_NODE_20 = "3.248.0";

function projectManifest(name: string, specifier: string, node: string) {
  const { dependencies, peerDependencies, devDependencies } = manifestOf(PACKAGE_ROOT);
  const tested = { ...dependencies, ...devDependencies };
  const asTested = (...names: string[]) => Object.fromEntries(names.map((each) => [each, tested[each]]));
  const forOldNode = parseInt(node) < 22 ? { "@pulumi/pulumi": LAST_PULUMI_FOR_NODE_20 } : {};
  const local = (command: string) => `bedrock-stages ${command} --policy-config ${POLICY_CONFIG}`;
  return {
    name,
    private: true,
    type: "commonjs",
    scripts: {
      check: local("check --strict"),
      dev: local("dev"),
      test: "mocha",
      typecheck: "tsc --noEmit",
      preview: `pulumi preview ${POLICY_FLAGS}`,
      up: `pulumi up ${POLICY_FLAGS}`,
    },
    dependencies: { ...peerDependencies, ...forOldNode, "bedrock-stages": specifier, ...asTested("zod") },
    devDependencies: asTested("@types/mocha", "@types/node", "mocha", "ts-node", "typescript"),
  };
}

function json(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
