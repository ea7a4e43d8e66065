import { ValidationFailed } from "../../bedrock/service-errors";
import type { CallResults, ReturnedControl } from "../../bedrock/trace";
import { parametersOf } from "../../functions/classic/action-client";
import type { Loop, Turn } from "../../functions/loop/context";
import { readSession } from "../../functions/loop/history";
import { claimPause } from "../../functions/loop/journal";
import { reopenTurn } from "../../functions/loop/loop";
import { toolNamed } from "../../functions/loop/tools/names";
import { waitingCalls } from "../../functions/loop/tools/pause";
import type { AgentInput } from "../../functions/protocol/agent-input";

/** A paused turn's calls, as Bedrock hands them back. The first one's id names them all. */
export function returnControl({ state, definition, emit, parents }: Turn): ReturnedControl {
  const calls = waitingCalls(state);
  const invocationInputs = calls.map(({ use, label, input }) => {
    const tool = toolNamed(definition.tools, use.name);
    if (tool?.kind !== "lambda" || !("function" in tool.route)) {
      throw new ValidationFailed("Locally, control can be returned for a function, and not for an API.");
    }
    emit({ type: "toolCall", kind: "tool", name: label, offeredAs: use.name, input }, parents.step);
    const { parameters } = parametersOf(tool, input);
    return { functionInvocationInput: { actionGroup: tool.route.group, function: label, parameters } };
  });
  return { invocationId: calls[0]?.waiting.id ?? "", invocationInputs };
}

export async function takeResults(loop: Loop, input: AgentInput, given: CallResults): Promise<Turn> {
  const { pause } = await readSession(loop, input.sessionId);
  const calls = pause ? waitingCalls(pause.state) : [];
  const results = given.returnControlInvocationResults;
  if (!pause || calls[0]?.waiting.id !== given.invocationId || calls.length !== results.length) {
    throw new ValidationFailed("The invocationId or the results do not match the calls that were returned.");
  }
  for (const [index, { functionResult }] of results.entries()) {
    const status = functionResult.responseState === "REPROMPT" ? "rejected" : "success";
    Object.assign(calls[index] ?? {}, {
      waiting: undefined,
      result: { status, output: functionResult.responseBody.TEXT.body },
    });
  }
  Object.assign(pause.state.input.sessionAttributes, input.sessionAttributes);
  await claimPause(loop, pause);
  return reopenTurn(loop, pause.state);
}
