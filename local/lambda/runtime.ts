// The process that a Lambda function runs in.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { confine } from "./confine";
import type { FromRuntime, FunctionError, Invocation, RuntimeArguments } from "./messages";

type Handler = (...args: unknown[]) => unknown;

const streaming = new WeakSet<Handler>();

function send(message: FromRuntime): void {
  process.send?.(message);
}

/** Names the invocation, since a process may hold several. */
function sendFor({ awsRequestId }: Pick<Invocation, "awsRequestId">, message: FromRuntime): void {
  process.send?.({ ...message, awsRequestId });
}

function load(path: string): Handler {
  const [, module = "", name = ""] = /^(.*)\.([^.]+)$/.exec(path) ?? [];
  const file = [".js", ".mjs", ".cjs"].map((extension) => resolve(module + extension)).find(existsSync);
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- the file is known only now
  const handler = file && (require(file) as Record<string, unknown>)[name];
  if (typeof handler === "function") return handler as Handler;
  throw Object.assign(new Error(`${path} is undefined or not exported`), { name: "Runtime.HandlerNotFound" });
}

async function run(handler: Handler, { payload, deadline, ...ids }: Invocation): Promise<void> {
  const event: unknown = JSON.parse(payload);
  const context = {
    ...ids,
    functionName: process.env.AWS_LAMBDA_FUNCTION_NAME,
    functionVersion: process.env.AWS_LAMBDA_FUNCTION_VERSION,
    memoryLimitInMB: process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
    getRemainingTimeInMillis: () => deadline - Date.now(),
  };
  if (!streaming.has(handler)) {
    const result = await handler(event, context);
    sendFor(ids, { type: "output", bytes: Buffer.from(JSON.stringify(result ?? null)) });
    return;
  }
  const stream = new Writable({
    write(bytes: Buffer, _encoding, written) {
      sendFor(ids, { type: "output", bytes });
      written();
    },
  });
  Object.assign(stream, { setContentType: () => undefined });
  await Promise.all([finished(stream), handler(event, stream, context)]);
}

/** Like Lambda's own, it sends the status and headers only when the body is first written to. */
function withHead(stream: Writable, head: object): Writable {
  const write = stream.write.bind(stream);
  stream.write = ((...args: Parameters<typeof write>) => {
    stream.write = write;
    write(Buffer.concat([Buffer.from(JSON.stringify(head)), Buffer.alloc(8)]));
    return write(...args);
  }) as typeof write;
  return stream;
}

function describe(error: unknown): FunctionError {
  console.error(error);
  if (error instanceof Error) return { errorType: error.name, errorMessage: error.message };
  return { errorType: typeof error, errorMessage: String(error) };
}

function main(): void {
  const args = JSON.parse(process.argv[2] ?? "") as RuntimeArguments;
  const streamifyResponse = (handler: Handler) => (streaming.add(handler), handler);
  Object.assign(globalThis, { awslambda: { streamifyResponse, HttpResponseStream: { from: withHead } } });
  if (args.confinedTo) confine(args.confinedTo, (address) => send({ type: "blocked", address }));

  let handler: Handler;
  try {
    handler = load(args.handler);
  } catch (error) {
    handler = () => {
      throw error;
    };
  }
  process.on("disconnect", () => process.exit());
  process.on("message", (invocation: Invocation) => {
    run(handler, invocation).then(
      () => sendFor(invocation, { type: "done" }),
      (error: unknown) => sendFor(invocation, { type: "done", error: describe(error) }),
    );
  });
  send({ type: "ready" });
}

main();
