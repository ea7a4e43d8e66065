import type { Loop } from "./context";
import { type Entry, type Session, writeEntry } from "./history";
import { exchangesOf, resultOf } from "./prompt/scratchpad";
import type { TurnState } from "./state";

/**
 * Stores a turn under its own key in the history, again at each change. So a turn that dies is already
 * in the history, with each call that it finished or began, and nothing has to clear up after it.
 */
export function saverOf(loop: Loop, state: TurnState): () => Promise<void> {
  let previous: Promise<unknown> = Promise.resolve();
  const write = () => writeEntry(loop, state.input.sessionId, state.key, entryOf(loop, state));
  return async () => {
    // One at a time, so that an older state never lands on a newer one.
    await (previous = previous.then(write, write));
  };
}

/** Ends a pause, and stores its state as it now is. False when someone else has ended it first. */
export function claimPause(loop: Loop, { state, revision }: NonNullable<Session["pause"]>): Promise<boolean> {
  state.pausedUntil = undefined;
  return writeEntry(loop, state.input.sessionId, state.key, entryOf(loop, state), revision);
}

function entryOf({ definition }: Loop, state: TurnState): Entry {
  const { conversation, input, answer } = state;
  const steps = exchangesOf(state.steps, definition.tools);
  return {
    conversation,
    turn: { question: input.inputText, steps, answer: answer?.text ?? withoutAnswer(state) },
    attributes: input.sessionAttributes,
    state: answer ? undefined : state,
  };
}

const QUOTED_CHARACTERS = 300;

/** It repeats the calls, since a template with `$conversation_history$` shows only questions and answers. */
function withoutAnswer({ steps }: TurnState): string {
  const calls = steps.flatMap(({ calls, problem }) => (problem === undefined ? calls : []));
  const lines = calls.map((call) =>
    [`${call.label} ${JSON.stringify(call.input)}`, resultOf(call).output]
      .map((text) => text.slice(0, QUOTED_CHARACTERS))
      .join(" gave: "),
  );
  return ["(This turn ended before I answered. I must not repeat a call that was completed.)", ...lines].join(
    "\n",
  );
}
