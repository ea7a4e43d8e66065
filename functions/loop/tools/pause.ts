import { createHash, randomUUID } from "node:crypto";
import type { ZodType } from "zod";
import type { LambdaTool, ToolDefinition } from "../../../bedrock/tools";
import { unlessAborted } from "../../protocol/abort";
import { misfitText } from "../../protocol/arguments";
import { DEFAULT_LIMITS } from "../../protocol/limits";
import type { PausedCall, TurnPaused } from "../../protocol/turn";
import type { Turn } from "../context";
import { NO_APPROVAL_NEEDED } from "../ports";
import type { Call, TurnState } from "../state";

/** What is bundled of a tool that the client runs. */
export interface ClientToolSchemas {
  parameters?: ZodType;
  result: ZodType;
}

/** Decides whether a call must wait for the client. Nobody is asked about arguments that do not fit. */
export async function holdIfNeeded(turn: Turn, call: Call, tool: ToolDefinition): Promise<void> {
  if (tool.kind !== "lambda" || call.approved || call.waiting) return;
  const hold = (needs: PausedCall["needs"]) =>
    (call.waiting = { id: randomUUID(), needs, schema: schemaHashOf(tool) });
  if (!tool.functionArn) {
    const error = (await turn.clientTools?.[tool.label]?.parameters?.safeParseAsync(call.input))?.error;
    if (error) call.result = { status: "rejected", output: misfitText(error) };
    else hold("result");
  } else if (tool.approval) {
    const request = {
      tool,
      input: call.input,
      idempotencyKey: call.idempotencyKey,
      turn: turn.state.input,
      approval: "check",
    } as const;
    // In any doubt, the user is asked.
    const verdict = await unlessAborted(turn.ports.tool(request, turn.signal), turn.signal).catch(
      () => undefined,
    );
    turn.signal?.throwIfAborted();
    if (verdict?.status === "rejected") call.result = verdict;
    else if (verdict?.status === "success" && verdict.output === NO_APPROVAL_NEEDED) call.approved = true;
    else hold("approval");
  }
}

/** Stores the turn and ends it, if any of its calls waits. */
export async function pauseIfWaiting(turn: Turn): Promise<TurnPaused | undefined> {
  const { state, limits, historyDays } = turn;
  const calls = waitingCalls(state).map(({ label, input, waiting: { id, needs } }) => ({
    id,
    tool: label,
    arguments: input,
    needs,
  }));
  if (calls.length === 0) return undefined;
  const seconds = Math.min(limits.pauseSeconds ?? DEFAULT_LIMITS.pauseSeconds, historyDays * 86_400);
  // The pause of a cancelled turn would close that of the turn which took its place.
  await turn.confirmWanted?.();
  state.pausedUntil = Date.now() + seconds * 1000;
  await turn.save();
  turn.emit({ type: "pause", calls }, turn.parents.step);
  return { type: "paused", expiresAt: new Date(state.pausedUntil).toISOString(), calls };
}

export type WaitingCall = Call & Required<Pick<Call, "waiting">>;

export function waitingCalls({ steps }: TurnState): WaitingCall[] {
  return steps.at(-1)?.calls.filter((call): call is WaitingCall => call.waiting !== undefined) ?? [];
}

/** Changes when a stored call's arguments, or the result that it waits for, could mean something else. */
export function schemaHashOf({ inputSchema, resultSchema, functionArn }: LambdaTool): string {
  return createHash("sha256")
    .update(JSON.stringify([inputSchema, resultSchema, !functionArn]))
    .digest("base64url");
}
