import { COMPONENT_TYPES } from "../bedrock/resource-types";
import { isLoopback } from "../functions/mcp/address";
import { MCP_URL_ENV } from "../functions/mcp/settings";
import { TOOL_ENV } from "../functions/tool/settings";
import { AWS_TYPES, ofType, type Resource } from "./resource";
import type { Stubs } from "./setup";

/** An entry in an agent's `mcp`, as the program registered it. */
export interface RegisteredServer {
  server: string;
  /** The server's own names for them. */
  tools: string[];
  url: string;
  /** The ARN of each header's secret. */
  headerSecrets: Record<string, string>;
}

export function mcpServersOf(resources: readonly Resource[]): RegisteredServer[] {
  return ofType(resources, COMPONENT_TYPES.toolFunction).flatMap(({ urn, props }) => {
    const fn = ofType(resources, AWS_TYPES.function).find(({ parent }) => parent === urn);
    if (!props.mcp || !fn) return [];
    const { variables } = fn.props.environment as { variables: Record<string, string> };
    return {
      ...(props.mcp as Pick<RegisteredServer, "server" | "tools">),
      url: variables[MCP_URL_ENV] ?? "",
      headerSecrets: JSON.parse(variables[TOOL_ENV.secrets] ?? "{}") as Record<string, string>,
    };
  });
}

/** An MCP server on this machine is no outside host, so a local run reaches it. */
export function loopbackMcpServices(resources: readonly Resource[]): Stubs["services"] {
  const addresses = mcpServersOf(resources).map(({ url }) => new URL(url));
  return Object.fromEntries(addresses.filter(isLoopback).map(({ origin }) => [origin, relay]));
}

async function relay(request: Request): Promise<Response> {
  const { body, status, headers } = await fetch(request, { redirect: "manual" });
  // These describe the body as it travelled, and `fetch` has decoded it.
  const kept = [...headers].filter(([name]) => !/^(content|transfer)-(encoding|length)$/.test(name));
  return new Response(body, { status, headers: kept });
}
