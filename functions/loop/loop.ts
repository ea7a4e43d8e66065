import { randomUUID } from "node:crypto";
import { ValidationFailed } from "../../bedrock/service-errors";
import type { AgentInput } from "../protocol/agent-input";
import { type Ending, Halt } from "../protocol/ending";
import { keyAfter } from "../store/record-store";
import type { Loop, Turn } from "./context";
import { readSession, type Session, writeEntry } from "./history";
import { claimPause, saverOf } from "./journal";
import { Memory } from "./stages/memory";
import { decide } from "./stages/orchestration";
import { format } from "./stages/post-processing";
import { screen } from "./stages/pre-processing";
import type { TurnState } from "./state";
import { act } from "./tools/execute";

const STEPS: Record<TurnState["next"], (turn: Turn) => Promise<Ending | undefined>> = {
  screen,
  decide,
  act,
  format,
};

/** Answers one message. */
export async function runLoop(loop: Loop, input: AgentInput): Promise<Ending> {
  return finish(await beginTurn(loop, input));
}

export async function beginTurn(loop: Loop, input: AgentInput): Promise<Turn> {
  if (input.inputText.trim() === "") throw new ValidationFailed("inputText is empty. Send some text.");
  const session = await readSession(loop, input.sessionId);
  // A new message denies whatever was waiting. The history already tells of those calls as denied.
  // If an answer got there first, that no longer holds, and the history is read again.
  if (session.pause && !(await claimPause(loop, session.pause))) return beginTurn(loop, input);
  // A conversation's key sorts after those of the session's and the caller's earlier ones.
  const conversation =
    session.conversation ?? keyAfter(session.newestKey, await Memory.of(loop, input)?.newestKey());
  const sessionAttributes = { ...session.attributes, ...input.sessionAttributes };
  return turnOf(loop, session, {
    id: randomUUID(),
    conversation,
    key: keyAfter(session.newestKey),
    isFirst: session.conversation === undefined,
    input: structuredClone({ ...input, sessionAttributes }),
    next: "screen",
    steps: [],
  });
}

/** Takes up a turn from its state. */
export async function reopenTurn(loop: Loop, state: TurnState): Promise<Turn> {
  const where = { named: state.conversation, before: state.key };
  return turnOf(loop, await readSession(loop, state.input.sessionId, where), state);
}

/** Takes one step, which changes the turn's state or ends the turn. */
export async function advance(turn: Turn): Promise<Ending | undefined> {
  try {
    return await STEPS[turn.state.next](turn);
  } catch (error) {
    if (error instanceof Halt) return error.ending;
    throw error;
  }
}

export async function finish(turn: Turn): Promise<Ending> {
  for (;;) {
    const ending = await advance(turn);
    if (ending) return ending;
  }
}

export async function endConversation(loop: Loop, input: AgentInput): Promise<void> {
  const { conversation, newestKey } = await readSession(loop, input.sessionId);
  if (conversation === undefined) return;
  await writeEntry(loop, input.sessionId, keyAfter(newestKey), { conversation, attributes: {} });
  await Memory.of(loop, input)?.close(conversation);
}

function turnOf(loop: Loop, session: Session, state: TurnState): Turn {
  return { ...loop, session, state, save: saverOf(loop, state), parents: {} };
}
