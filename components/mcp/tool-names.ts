import { fingerprint } from "../fingerprint";

/** On Classic the model calls `server__tool`, which may have 64 characters. */
const MAX_JOINED_NAME = 62;
const HASH_LENGTH = 8;

export interface NamedTool {
  server: string;
  /** The server's own name for it. */
  name: string;
  offeredAs: string;
}

/**
 * The name that the model calls each tool by, whatever order they come in. It is the server's own, with `_` for
 * what some model cannot call. If that is taken, the server's name goes before it; failing that, a hash after it.
 */
export function offeredNames(
  servers: Record<string, { tools: readonly string[] }>,
  reserved: readonly string[],
): NamedTool[] {
  const taken = new Set(reserved.map((name) => name.toLowerCase()));
  const tools = Object.entries(servers).flatMap(([server, { tools }]) =>
    tools.map((name) => ({ server, name, offeredAs: "" })),
  );
  for (const candidateFor of [plain, prefixed, hashed]) {
    const claims = new Map<string, NamedTool[]>();
    for (const tool of tools.filter(({ offeredAs }) => !offeredAs)) {
      const key = candidateFor(tool).toLowerCase();
      claims.set(key, [...(claims.get(key) ?? []), tool]);
    }
    for (const [key, [tool, ...rivals]] of claims) {
      if (!tool || rivals.length > 0 || taken.has(key)) continue;
      if (!/^[a-z]/.test(key) || key.length > roomFor(tool)) continue;
      tool.offeredAs = candidateFor(tool);
      taken.add(key);
    }
  }
  return tools;
}

function roomFor({ server }: NamedTool): number {
  return MAX_JOINED_NAME - server.length;
}

function words(text: string): string {
  return text.match(/[a-z\d]+/gi)?.join("_") ?? "";
}

function plain({ name }: NamedTool): string {
  return words(name);
}

function prefixed({ server, name }: NamedTool): string {
  return words(`${server} ${name}`);
}

function hashed(tool: NamedTool): string {
  const start = /^[a-z]/i.test(plain(tool)) ? plain(tool) : prefixed(tool);
  const hash = fingerprint([tool.server, tool.name], HASH_LENGTH);
  return words(`${start.slice(0, roomFor(tool) - HASH_LENGTH - 1)} ${hash}`);
}
