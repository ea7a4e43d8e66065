import { randomUUID } from "node:crypto";
import type { CallResults, ReturnedControl } from "../../bedrock/trace";
import { answerPause } from "../loop/answers";
import type { Loop, Turn } from "../loop/context";
import { beginTurn } from "../loop/loop";
import { resultOf } from "../loop/prompt/scratchpad";
import { callsWithResults, type Step } from "../loop/state";
import { callTo } from "../loop/tools/calls";
import { act } from "../loop/tools/execute";
import type { AgentInput } from "../protocol/agent-input";
import { typedArguments } from "../protocol/arguments";
import type { Ending, FinishedCall } from "../protocol/ending";
import type { Answer } from "../protocol/turn";
import type { InvokeAgent } from "./invoke-agent";
import { type ReadingTurn, StreamReader } from "./stream-reader";

/** What the turn's state holds for Bedrock while control is ours. */
interface Held {
  invocationId: string;
  /** Each call that Bedrock handed back, and its place among the step's calls. The same call twice has one place. */
  asked: { actionGroup: string; function: string; place: number }[];
  /** What Bedrock's own calls gave before the pause, for the review hook. */
  calls: FinishedCall[];
}

/**
 * A turn on an agent whose tools can pause. Bedrock hands those calls back, and the loop's own code holds,
 * records and runs them, so a pause behaves as it does on Converse. `loop.definition` has only those tools.
 */
export async function answerWithControl(
  invokeAgent: InvokeAgent,
  loop: Loop,
  running: ReadingTurn,
  input: AgentInput,
  answers?: readonly Answer[],
): Promise<Ending> {
  const turn = await (answers ? answerPause(loop, input, answers) : beginTurn(loop, input));
  const { state } = turn;
  const reader = new StreamReader(loop.limits, running);
  const earlierCalls = (state.held as Held | undefined)?.calls ?? [];
  for (;;) {
    const paused = state.next === "act" && (await act(turn));
    if (paused) return paused;
    const ending = await reader.read(invokeAgent(inputFor(turn), running.signal, resultsOf(turn)));
    const calls = [...earlierCalls, ...reader.calls];
    if (ending.type === "returned") {
      const { step, asked } = stepOf(turn, ending);
      state.steps.push(step);
      Object.assign(state, {
        next: "act",
        held: { invocationId: ending.invocationId, asked, calls } satisfies Held,
      });
      turn.parents.step = reader.lastModelCall;
      continue;
    }
    if (ending.type !== "answered") return ending;
    // Only a turn with a record, or one that follows an unfinished turn, needs its end recorded.
    state.answer = { text: "", asksUser: false, parts: [] };
    const isDue = state.steps.length > 0 || turn.session.unfinished.length > 0;
    const cause = isDue ? await turn.save().catch((error: unknown) => error) : undefined;
    return { ...ending, cause, calls: [...calls, ...callsWithResults(state)] };
  }
}

/** Bedrock never heard how the calls of an unfinished turn ended, so the model is told among this turn's attributes. */
function inputFor({ state: { input }, session: { turns, unfinished } }: Turn): AgentInput {
  if (unfinished.length === 0) return input;
  const told = turns.slice(-unfinished.length).map(({ answer }) => answer);
  return {
    ...input,
    promptSessionAttributes: { ...input.promptSessionAttributes, previous_turn: told.join("\n") },
  };
}

function stepOf(turn: Turn, { invocationInputs }: ReturnedControl): { step: Step; asked: Held["asked"] } {
  const step: Step = { said: [], calls: [] };
  const asked = invocationInputs.map(({ functionInvocationInput: call }) => {
    const tool = turn.definition.tools.find(
      ({ aliases }) => aliases[0] === [call?.actionGroup, call?.function].join("__"),
    );
    if (!call || !tool)
      throw new Error("The agent returned control for a tool that has no approval and is no client tool.");
    const texts = Object.fromEntries((call.parameters ?? []).map(({ name, value }) => [name, value]));
    const input = typedArguments(tool.inputSchema, texts, true);
    const place = callTo(turn, step.calls, {
      use: { toolUseId: randomUUID(), name: tool.name, input },
      label: tool.label,
      input,
    });
    return { actionGroup: call.actionGroup, function: call.function, place };
  });
  return { step, asked };
}

function resultsOf({ state }: Turn): CallResults | undefined {
  const held = state.held as Held | undefined;
  const results = state.steps.at(-1)?.calls.map(resultOf) ?? [];
  return (
    held && {
      invocationId: held.invocationId,
      returnControlInvocationResults: held.asked.map(({ place, ...call }) => {
        const { status, output: body = "" } = results[place] ?? {};
        const responseState = status === "rejected" ? "REPROMPT" : undefined;
        return { functionResult: { ...call, responseState, responseBody: { TEXT: { body } } } };
      }),
    }
  );
}
