import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY, type Scratch } from "../tools/checkout";
import { run } from "../tools/run";

const RELEASE = "6f47419";

/** A `before` hook. A shallow clone cannot run the release, so its tests are reported as pending there. */
export function needsReleasedCommit(this: Mocha.Context): void {
  if (spawnSync("git", ["cat-file", "-e", `${RELEASE}^{commit}`], { cwd: REPOSITORY }).status === 0) return;
  console.error(
    `This clone lacks commit ${RELEASE}. Run \`git fetch --unshallow\` to test against the release.`,
  );
  this.skip();
}

/** The released source, from Git's history, with today's dependencies and the program in program/. */
export async function releasedCheckout(scratch: Scratch): Promise<string> {
  const [archive, folder] = [join(scratch.folder(), "release.tar"), scratch.folder()];
  await run("git", ["archive", "--output", archive, RELEASE], { cwd: REPOSITORY });
  await run("tar", ["-xf", archive], { cwd: folder });
  symlinkSync(join(REPOSITORY, "node_modules"), join(folder, "node_modules"));
  cpSync(join(__dirname, "program"), join(folder, "tests/released/program"), { recursive: true });
  // The release finds itself by name only when it is built.
  const program = join(folder, "tests/released/program/index.ts");
  writeFileSync(
    program,
    readFileSync(program, "utf8").replaceAll('"bedrock-stages"', '"../../../components"'),
  );
  return folder;
}

/** Evaluates a project of a checkout with that checkout's own code, which may be today's or the release's. */
export async function stackIn(root: string, project: string, options: object = {}) {
  const { evaluateStack } = await import(join(root, "local/stack"));
  const { deployLocally } = await import(join(root, "local/deployment"));
  const stack = await evaluateStack({ directory: join(root, project), ...options });
  return { stack, deploy: () => deployLocally(stack) };
}
