import type { Message } from "../../bedrock/converse";
import { daysFromNow } from "../store/record-store";
import type { Loop } from "./context";
import type { TurnState } from "./state";

export interface PastTurn {
  question: string;
  /** Tool calls, each followed by its results. Tools have the names that Bedrock Agents gives them. */
  steps: Message[];
  answer: string;
}

/** A stored record: one turn, or with none, the end of the conversation. */
export interface Entry {
  conversation: string;
  turn?: PastTurn;
  /** The session attributes that tools have set so far. */
  attributes: Record<string, string>;
  /** Set until the turn has its answer. `turn` tells of the same calls, for a reader that knows nothing of this. */
  state?: TurnState;
}

export interface Session {
  /** The conversation under way. After one ends, the same session starts another. */
  conversation?: string;
  attributes: Record<string, string>;
  /** As many whole turns as the limits allow, oldest first. */
  turns: PastTurn[];
  /** The turns since the last one that had an answer, newest first. */
  unfinished: TurnState[];
  /** Set when the newest turn waits for answers. */
  pause?: { state: TurnState; revision: string };
  newestKey?: string;
}

/** Reads the conversation under way, or else the one `named`, even if it has ended. `before` is a turn's key. */
export async function readSession(
  { ports, limits }: Loop,
  sessionId: string,
  { named, before }: { named?: string; before?: string } = {},
): Promise<Session> {
  const session: Session = { conversation: named, attributes: {}, turns: [], unfinished: [] };
  let room = limits.historyBytes;
  for await (const { key, value, revision } of ports.store.newestFirst(sessionList(sessionId))) {
    const { conversation, turn, attributes, state } = value as Entry;
    if (!session.newestKey && state?.pausedUntil) session.pause = { state, revision };
    session.newestKey ??= key;
    if (before !== undefined && key >= before) continue;
    if (named !== undefined && (!turn || conversation > named)) continue;
    if (!turn) break;
    if (session.conversation === undefined) Object.assign(session, { conversation, attributes });
    if (conversation !== session.conversation) break;
    if (state && session.unfinished.length === session.turns.length) session.unfinished.push(state);
    if (session.turns.length >= limits.historyTurns) break;
    let kept = sized(turn);
    // A turn too large to keep whole still has a question and an answer worth keeping.
    if (kept.bytes > room) kept = sized({ ...turn, steps: [] });
    if (kept.bytes > room) break;
    room -= kept.bytes;
    session.turns.push(kept.turn);
  }
  session.turns.reverse();
  return session;
}

export function writeEntry(
  { ports, historyDays }: Loop,
  sessionId: string,
  key: string,
  value: Entry,
  replacing?: string,
) {
  return ports.store.put(sessionList(sessionId), { key, value }, daysFromNow(historyDays), replacing);
}

export function sessionList(sessionId: string): string {
  return `session#${sessionId}`;
}

function sized(turn: PastTurn) {
  return { turn, bytes: Buffer.byteLength(JSON.stringify(turn)) };
}
