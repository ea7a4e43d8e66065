import { isLoopback } from "../../functions/mcp/address";
import { TURN_ENV } from "../../functions/turn/settings";

/** The `host:port` of the collector that a function exports traces to, if that is on this machine. */
export function localCollector(env: NodeJS.ProcessEnv): string | undefined {
  const url = URL.parse(env[TURN_ENV.tracingUrl] ?? "");
  if (!url || !isLoopback(url)) return undefined;
  return `${url.hostname.replace(/[[\]]/g, "")}:${url.port || (url.protocol === "https:" ? 443 : 80)}`;
}

/** The environment, with tracing off unless its collector is on this machine. */
export function withTracesKeptLocal(env: NodeJS.ProcessEnv, note: (text: string) => void): NodeJS.ProcessEnv {
  const { [TURN_ENV.tracingUrl]: address, ...untraced } = env;
  if (address === undefined || localCollector(env)) return env;
  note("Traces were not exported: a local run sends them only to a loopback `tracing.url`.");
  return untraced;
}
