import type { Message } from "../../../bedrock/converse";
import type { TurnLimits } from "../../protocol/limits";
import { daysFromNow, keyAfter, type RecordStore } from "./record-store";

export interface PastTurn {
  question: string;
  /** Tool calls, each followed by its results. */
  steps: Message[];
  answer: string;
}

/** A stored record: one turn, or with none, the end of the conversation. */
interface Entry {
  conversation: string;
  turn?: PastTurn;
  /** The session attributes that tools have set so far. */
  attributes: Record<string, string>;
}

type HistoryLimits = Pick<TurnLimits, "historyTurns" | "historyBytes">;

export interface Session {
  /** The conversation under way. After one ends, the same session starts another. */
  conversation?: string;
  attributes: Record<string, string>;
  /** As many whole turns as the limits allow, oldest first. */
  turns: PastTurn[];
  newestKey?: string;
}

export class History {
  constructor(
    private readonly store: RecordStore,
    private readonly limits: HistoryLimits,
    private readonly days: number,
  ) {}

  /** Reads the conversation under way, or else the one named, even if it has ended. */
  async read(sessionId: string, named?: string): Promise<Session> {
    const session: Session = { conversation: named, attributes: {}, turns: [] };
    let room = this.limits.historyBytes;
    for await (const { key, value } of this.store.newestFirst(`session#${sessionId}`)) {
      const { conversation, turn, attributes } = value as Entry;
      session.newestKey ??= key;
      if (named !== undefined && (!turn || conversation > named)) continue;
      if (!turn) break;
      if (session.conversation === undefined) Object.assign(session, { conversation, attributes });
      if (conversation !== session.conversation || session.turns.length >= this.limits.historyTurns) break;
      // A turn too large to keep whole still has a question and an answer worth keeping.
      const kept = [turn, { ...turn, steps: [] }].find((form) => sizeOf(form) <= room);
      if (!kept) break;
      room -= sizeOf(kept);
      session.turns.push(kept);
    }
    session.turns.reverse();
    return session;
  }

  append(sessionId: string, { newestKey }: Session, entry: Entry): Promise<void> {
    const record = { key: keyAfter(newestKey), value: entry };
    return this.store.put(`session#${sessionId}`, record, daysFromNow(this.days));
  }
}

function sizeOf(turn: PastTurn): number {
  return Buffer.byteLength(JSON.stringify(turn));
}
