import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Http2ServerRequest, Http2ServerResponse } from "node:http2";
import type { Writable } from "node:stream";
import { errorResponse, ServiceError } from "../services/errors";
import { isLocal, LOOPBACK, REST_PATH } from "./loopback";
import { paced } from "./pacing";

export type Handler = (request: Request) => Promise<Response>;

type Incoming = IncomingMessage | Http2ServerRequest;
type Outgoing = ServerResponse | Http2ServerResponse;

const MAX_BODY_BYTES = 20_000_000;

/** Answers one request of either HTTP version with a handler in the Fetch API's terms. */
export async function exchange(incoming: Incoming, outgoing: Outgoing, handle: Handler): Promise<void> {
  const left = new AbortController();
  const leave = () => left.abort();
  outgoing.once("close", leave);
  await paced();
  const response = mayBeServed(incoming)
    ? await requestOf(incoming, left.signal).then(handle).catch(errorResponse)
    : new Response("Only this machine's own pages and programs may use this server.\n", { status: 403 });
  try {
    outgoing.statusCode = response.status;
    for (const [name, value] of response.headers) outgoing.setHeader(name, value);
    if (response.body) await pour(response.body, outgoing, left.signal);
    outgoing.off("close", leave).end();
  } catch {
    // The client left, and there is nobody to tell.
    outgoing.destroy();
  }
}

/** As `pipeline` would, without the errors that it makes at every end. Those cost more than most requests do. */
async function pour(
  body: ReadableStream<Uint8Array>,
  outgoing: Writable,
  signal: AbortSignal,
): Promise<void> {
  for await (const chunk of body) {
    signal.throwIfAborted();
    if (!outgoing.write(chunk)) await once(outgoing, "drain", { signal });
    await paced();
  }
}

function mayBeServed({ headers, url = "/" }: Incoming): boolean {
  // The path is parsed as the routes will parse it, so that `..` leads nowhere else.
  const isRest = url.startsWith("/") && URL.parse(`http://${LOOPBACK}${url}`)?.pathname.startsWith(REST_PATH);
  return isLocal(isRest ? { ...headers, origin: undefined } : headers);
}

async function requestOf(incoming: Incoming, signal: AbortSignal): Promise<Request> {
  const { method = "GET", url = "/", headers } = incoming;
  const body = await bodyOf(incoming);
  return new Request(`http://${headers.host ?? String(headers[":authority"] ?? LOOPBACK)}${url}`, {
    method,
    headers: Object.entries(headers).flatMap(([name, value]): [string, string][] =>
      name.startsWith(":") ? [] : [[name, String(value)]],
    ),
    body: method === "GET" || method === "HEAD" ? undefined : body,
    signal,
  });
}

async function bodyOf(incoming: Incoming): Promise<Buffer<ArrayBuffer>> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) break;
    chunks.push(chunk);
  }
  if (size <= MAX_BODY_BYTES) return Buffer.concat(chunks);
  incoming.resume();
  throw new ServiceError("RequestTooLargeException", "The request is over the limit of 20 MB.");
}
