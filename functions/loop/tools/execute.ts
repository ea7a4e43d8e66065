import { neverRan, ValidationFailed } from "../../../bedrock/service-errors";
import type { ToolDefinition } from "../../../bedrock/tools";
import { unlessAborted } from "../../protocol/abort";
import type { TurnPaused } from "../../protocol/turn";
import type { Turn } from "../context";
import type { ToolResponse } from "../ports";
import { answerFromPassages } from "../stages/knowledge-base";
import type { Call, CallResult } from "../state";
import { toolNamed } from "./names";
import { holdIfNeeded, pauseIfWaiting } from "./pause";

/**
 * Runs the last step's calls together, as many at once as the limit allows, and reports them in their order.
 * If any must wait for the client, the others run first, and then the turn pauses.
 */
export async function act(turn: Turn): Promise<TurnPaused | undefined> {
  const open = turn.state.steps.at(-1)?.calls.filter(({ result }) => !result) ?? [];
  for (const batch of batchesOf(turn, open))
    await Promise.all(batch.map((call) => holdIfNeeded(turn, call, toolOf(turn, call))));
  const rejected = open.find(({ result }) => result)?.result;
  if (rejected) turn.emit({ type: "reprompt", message: rejected.output }, turn.parents.step);
  for (const batch of batchesOf(
    turn,
    open.filter(({ result, waiting }) => !result && !waiting),
  ))
    await runBatch(turn, batch);
  const paused = await pauseIfWaiting(turn);
  if (!paused) turn.state.next = "decide";
  return paused;
}

function* batchesOf({ limits }: Turn, calls: readonly Call[]): Generator<Call[]> {
  const atOnce = Math.max(1, limits.toolsAtOnce);
  for (let first = 0; first < calls.length; first += atOnce) yield calls.slice(first, first + atOnce);
}

async function runBatch(turn: Turn, calls: readonly Call[]): Promise<void> {
  const batch = calls.map((call) => ({ call, tool: toolOf(turn, call) }));
  const acting = batch.flatMap(({ call, tool }) => (isRecorded(turn, tool) ? call : []));
  for (const signal of [turn.signal, turn.unwanted]) signal?.throwIfAborted();
  if (acting.length > 0) await recordStart(turn, acting);

  const running = batch.map(async ({ call, tool }) => {
    const [kind, input] =
      tool.kind === "lambda"
        ? (["tool", call.input] as const)
        : (["knowledgeBase", { query: call.input.searchQuery }] as const);
    const id = turn.emit(
      { type: "toolCall", kind, name: tool.label, offeredAs: tool.name, input },
      turn.parents.step,
    );
    const started = Date.now();
    return { call, id, result: await perform(turn, call, tool), ms: Date.now() - started };
  });
  // One failure waits for the others: Lambda would freeze them half done.
  for (const settled of await Promise.allSettled(running)) {
    if (settled.status === "rejected") throw settled.reason;
    const { call, id, result, ms } = settled.value;
    const { status, output, passages } = result;
    turn.emit(
      { type: "toolResult", status: status === "unknown" ? "error" : status, output, passages, ms },
      id,
    );
    if (passages) call.result = await answerFromPassages(turn, String(call.input.searchQuery), passages);
  }
}

/**
 * A call that cannot be recorded is not made, and nor is one of a cancelled turn. The order matters: whoever
 * cancels a turn and then reads the history either finds these calls there, or has stopped them.
 */
async function recordStart(turn: Turn, calls: readonly Call[]): Promise<void> {
  for (const call of calls) call.startedAt = Date.now();
  try {
    await turn.save();
    await turn.confirmWanted?.();
  } catch (error) {
    for (const call of calls) call.startedAt = undefined;
    await turn.save().catch(() => undefined);
    throw error;
  }
}

async function perform(turn: Turn, call: Call, tool: ToolDefinition): Promise<CallResult & ToolResponse> {
  const { ports, signal, state } = turn;
  if (tool.kind !== "lambda") {
    const passages = await unlessAborted(
      ports.retrieve(tool.label, String(call.input.searchQuery), signal),
      signal,
    );
    return { status: "success", output: "", passages };
  }
  try {
    const request = {
      tool,
      input: call.input,
      idempotencyKey: call.idempotencyKey,
      turn: state.input,
      approval: call.approved ? ("given" as const) : undefined,
    };
    return (call.result = await unlessAborted(ports.tool(request, signal), signal));
  } catch (error) {
    if (neverRan(error)) call.startedAt = undefined;
    throw error;
  } finally {
    // If this fails, the record still says that the call began, and the next save says the rest.
    if (isRecorded(turn, tool)) await turn.save().catch(() => undefined);
  }
}

function isRecorded({ forgetful }: Turn, tool: ToolDefinition): boolean {
  return !forgetful && tool.kind === "lambda" && !tool.readOnly;
}

function toolOf({ definition }: Turn, { use }: Call): ToolDefinition {
  const tool = toolNamed(definition.tools, use.name);
  if (!tool) throw new ValidationFailed(`The agent has no tool ${use.name}.`);
  return tool;
}
