import { type AgentInput, fromSessionAttributes } from "../protocol/agent-input";
import { asText } from "../protocol/arguments";
import { Halt } from "../protocol/ending";
import { InvalidRequest } from "../protocol/failure";
import type { Answer } from "../protocol/turn";
import type { Loop, Turn } from "./context";
import { guard } from "./guardrail";
import { readSession } from "./history";
import { claimPause } from "./journal";
import { reopenTurn } from "./loop";
import type { Call } from "./state";
import { toolNamed } from "./tools/names";
import { schemaHashOf, type WaitingCall, waitingCalls } from "./tools/pause";

/** As much as any other tool may return. */
const MAX_RESULT_BYTES = 25_000;

const NO_PAUSE =
  "This conversation has no turn that waits for these answers. It was answered already, or a later message closed it.";

/**
 * Takes up the session's paused turn, with its calls settled. Only the stored arguments are ever run.
 * Answers that do not fit leave the pause open, and of two that fit only one is let through.
 */
export async function answerPause(loop: Loop, input: AgentInput, answers: readonly Answer[]): Promise<Turn> {
  const { pause } = await readSession(loop, input.sessionId);
  const calls = pause ? waitingCalls(pause.state) : [];
  if (!pause || !answers.every(({ id }) => calls.some(({ waiting }) => waiting.id === id)))
    throw new InvalidRequest(NO_PAUSE);
  const { state } = pause;
  const obstacle = obstacleTo(loop, calls, state.pausedUntil ?? 0);
  if (obstacle) {
    await claimPause(loop, pause);
    throw new InvalidRequest(`${obstacle} Nothing was run. Send the message again.`);
  }

  const settled = await Promise.all(
    calls.map(async (call) => ({ call, ...call.waiting, change: await settlement(loop, call, answers) })),
  );
  for (const { call, change } of settled) Object.assign(call, change, { waiting: undefined });
  Object.assign(state.input.sessionAttributes, input.sessionAttributes);
  const turn = await reopenTurn(loop, state);
  if (!(await claimPause(loop, pause))) throw new InvalidRequest(NO_PAUSE);

  const by = fromSessionAttributes(input.sessionAttributes).caller.id;
  for (const { call, id: callId, needs } of settled) {
    const { label: tool, input: args, use, result } = call;
    if (needs === "approval")
      loop.emit({ type: "approval", callId, tool, input: args, approved: !result, by });
    if (result?.status !== "success") continue;
    const id = loop.emit({ type: "toolCall", kind: "tool", name: tool, offeredAs: use.name, input: args });
    loop.emit({ type: "toolResult", status: "success", output: result.output, ms: 0 }, id);
  }
  return turn;
}

function obstacleTo({ definition }: Loop, calls: readonly WaitingCall[], until: number): string | undefined {
  if (Date.now() >= until) return `The pause lapsed at ${new Date(until).toISOString()}.`;
  const changed = calls.find(({ use, waiting }) => {
    const tool = toolNamed(definition.tools, use.name);
    return tool?.kind !== "lambda" || schemaHashOf(tool) !== waiting.schema;
  });
  return changed && `The tool ${changed.label} has changed since the turn paused.`;
}

async function settlement(
  loop: Loop,
  { label, waiting }: WaitingCall,
  answers: readonly Answer[],
): Promise<Partial<Call>> {
  const [answer, another] = answers.filter(({ id }) => id === waiting.id);
  const mistake = (problem: string) => new InvalidRequest(`The call ${waiting.id} to ${label} ${problem}.`);
  if (!answer || another) throw mistake("needs exactly one answer");
  if ("approved" in answer && !answer.approved) {
    const refusal =
      waiting.needs === "approval"
        ? "The user denied this call, so it was not run."
        : "The user's device did not run this call.";
    const reason = answer.reason?.trim()
      ? ` The reason given: ${JSON.stringify(await screened(loop, answer.reason))}`
      : "";
    return { result: { status: "denied", output: refusal + reason } };
  }
  if (waiting.needs === "approval") {
    if ("approved" in answer) return { approved: true };
    throw mistake("needs `approved`, and takes no result");
  }
  if (!("result" in answer)) throw mistake("needs a `result`");
  const schema = loop.clientTools?.[label]?.result;
  const { data = answer.result, error } = (await schema?.safeParseAsync(answer.result)) ?? {};
  const [issue] = error?.issues ?? [];
  if (issue)
    throw mistake(
      `has a result that fails its schema (${issue.code}) at ${["result", ...issue.path].join(".")}`,
    );
  const output = asText(data);
  if (Buffer.byteLength(output) > MAX_RESULT_BYTES)
    throw mistake(`has a result over the limit of ${MAX_RESULT_BYTES} bytes`);
  return { startedAt: Date.now(), result: { status: "success", output: await screened(loop, output) } };
}

/** What a client sends is the user's text, so the guardrail sees it as it would a message. */
function screened(loop: Loop, text: string): Promise<string> {
  return guard(loop, "message", text).catch((error: unknown) => {
    if (error instanceof Halt) return "(withheld by the guardrail)";
    throw error;
  });
}
