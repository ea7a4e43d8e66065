import type { IncomingHttpHeaders } from "node:http";

export const LOOPBACK = "127.0.0.1";

/** The REST APIs are under this path. Each guards itself from other pages, by its own CORS settings. */
export const REST_PATH = "/_http/";

const LOCAL_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** Keeps out web pages: one from elsewhere sends its Origin, and one that rebinds DNS sends its Host. */
export function isLocal(headers: IncomingHttpHeaders): boolean {
  const { origin, host = headers[":authority"] } = headers;
  const isLocalOrigin = origin === undefined || LOCAL_HOST.test(origin.replace(/^https?:\/\//, ""));
  return typeof host === "string" && LOCAL_HOST.test(host) && isLocalOrigin;
}
