import { headerOf, type ProxyEvent } from "./request";

const PREFLIGHT_SECONDS = 600;

/** The headers that let a named origin's page read a response. No cookie is ever taken, so none is allowed. */
export function corsHeaders(origins: readonly string[], event: ProxyEvent): Record<string, string> {
  const origin = headerOf(event, "origin");
  if (origin === undefined || !origins.includes(origin)) return { vary: "origin" };
  const allowed = { vary: "origin", "access-control-allow-origin": origin };
  if (event.httpMethod !== "OPTIONS") return { ...allowed, "access-control-expose-headers": "retry-after" };
  return {
    ...allowed,
    "access-control-allow-methods": "GET, POST, DELETE",
    // The wildcard does not cover Authorization.
    "access-control-allow-headers": "authorization, *",
    "access-control-max-age": String(PREFLIGHT_SECONDS),
  };
}
