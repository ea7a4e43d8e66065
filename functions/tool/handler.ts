import {
  MAX_RESPONSE_BYTES,
  readToolEvent,
  type ReceivedCall,
  type ToolEvent,
  toolEventResponse,
} from "../classic/action-lambda";
import { NO_APPROVAL_NEEDED, type ToolResponse } from "../loop/ports";
import { unlessAborted } from "../protocol/abort";
import { argumentsAsText, asText, misfitText } from "../protocol/arguments";
import { logFailure } from "./log";
import { ReportedError } from "./reported-error";
import { TOOL_ENV, type ToolOptions } from "./settings";

const FAILED = "The tool failed, so its result is unknown. Tell the user that it is unavailable.";
const TIMED_OUT = "The tool took too long, so its result is unknown. Tell the user that it is unavailable.";
const TOO_LARGE = `The tool's result is over the limit of ${MAX_RESPONSE_BYTES} bytes. Ask for less.`;

/** Covers the difference between two functions' clocks, so that a handler is told before its turn has ended. */
const CLOCK_MARGIN_MS = 50;

/** A tool's Lambda, round a handler that takes and returns plain data. */
export function createToolHandler(options: ToolOptions) {
  return createToolsHandler(() => options);
}

/** The same for several tools, each found by its name. */
export function createToolsHandler(optionsOf: (tool: string) => ToolOptions | undefined) {
  return async (event: ToolEvent) => {
    const call = readToolEvent(event, (tool) => optionsOf(tool)?.inputSchema);
    const timeout = timeLimitOf(call);
    const privateTexts = textsIn(call.input);
    try {
      timeout.signal.throwIfAborted();
      const options = optionsOf(call.tool);
      if (!options) throw new Error("This function has no such tool.");
      const result = await unlessAborted(handle(options, call, timeout.signal, privateTexts), timeout.signal);
      const response = toolEventResponse(event, result);
      const bytes = Buffer.byteLength(JSON.stringify(response));
      if (bytes <= MAX_RESPONSE_BYTES) return response;
      logFailure(call.tool, `Its result has ${bytes} bytes, and the limit is ${MAX_RESPONSE_BYTES}.`, []);
      return toolEventResponse(event, { status: "success", output: JSON.stringify({ error: TOO_LARGE }) });
    } catch (cause) {
      logFailure(call.tool, cause, privateTexts);
      const error = timeout.signal.aborted ? TIMED_OUT : FAILED;
      return toolEventResponse(event, { status: "unknown", output: JSON.stringify({ error }) });
    } finally {
      timeout.clear();
    }
  };
}

/** Adds the secrets that it reads to `privateTexts`. */
async function handle(
  options: ToolOptions,
  call: ReceivedCall,
  signal: AbortSignal,
  privateTexts: string[],
): Promise<ToolResponse> {
  const parsed = await options.parameters?.safeParseAsync(call.input);
  if (parsed?.success === false) return { status: "rejected", output: misfitText(parsed.error) };
  const { approval } = options;
  if (approval && !call.approval)
    throw new Error("It needs approval, so only the agent's turn function may call it.");
  const secrets = (await options.readSecrets?.(signal)) ?? {};
  privateTexts.push(...Object.values(secrets));
  const { caller, conversationId, attributes, idempotencyKey } = call;
  const env = Object.fromEntries(options.environment.map((name) => [name, process.env[name] ?? ""]));
  const context = { caller, conversationId, env, secrets, attributes, idempotencyKey, signal };
  if (call.approval === "check") {
    const isNeeded =
      typeof approval === "function" ? await approval(parsed?.data ?? {}, context) : (approval ?? false);
    return { status: "success", output: isNeeded === false ? NO_APPROVAL_NEEDED : "approval needed" };
  }
  try {
    return {
      status: "success",
      output: asText((await options.handler(parsed?.data ?? {}, context)) ?? null),
    };
  } catch (error) {
    if (!(error instanceof ReportedError)) throw error;
    if (error.cause) logFailure(call.tool, error.cause, privateTexts);
    return { status: "error", output: JSON.stringify({ error: error.message }) };
  }
}

/** The tool's own limit, or the end of the turn if that comes first. */
function timeLimitOf({ turn }: ReceivedCall) {
  const controller = new AbortController();
  const seconds = Number(process.env[TOOL_ENV.timeoutSeconds]);
  const left = (turn?.deadline ?? Infinity) - CLOCK_MARGIN_MS - Date.now();
  const abort = () =>
    controller.abort(
      new Error(left < seconds * 1000 ? "Its turn ran out of time." : `It passed its limit of ${seconds} s.`),
    );
  const timer = setTimeout(abort, Math.max(0, Math.min(left, seconds * 1000)));
  if (left <= 0) abort();
  return { signal: controller.signal, clear: () => clearTimeout(timer) };
}

/** Each argument, and each value inside one. */
function textsIn(input: object): string[] {
  const inner = Object.values(input).flatMap((value: unknown) =>
    typeof value === "object" && value ? textsIn(value) : [],
  );
  return [...Object.values(argumentsAsText({ ...input })), ...inner];
}
