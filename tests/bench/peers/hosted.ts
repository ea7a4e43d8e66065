import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

export interface Bundle {
  file: string;
  env: NodeJS.ProcessEnv;
}

export type Hosted = Awaited<ReturnType<typeof host>>;

/** A bundle in a fresh process of this Node. It takes one call at a time, as a Lambda does. */
export async function host(execPath: string, { file, env }: Bundle) {
  const child = fork(join(__dirname, "host.cjs"), [file], {
    execPath,
    execArgv: [],
    env,
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const exited = new AbortController();
  child.once("exit", (status) => exited.abort(new Error(`${file} exited with ${status}.`)));
  const next = async () => (await once(child, "message", { signal: exited.signal }))[0];
  const ask = (message: object) => (child.send(message), next());
  const load: { ms: number; cpuMs: number } = await next();
  return {
    load,
    invoke: (event: unknown): Promise<{ result: unknown; writes: { text: string; ms: number }[] }> =>
      ask({ event }),
    /** Of all its threads, since it started. */
    cpuMs: async (): Promise<number> => (await ask({})).cpuMs,
    close: () => void (child.connected && child.disconnect()),
  };
}
