import type { Served } from "../../messages";
import { Turn, type TurnData } from "./turn";

/** A conversation, as it is stored. */
export interface ConversationData {
  /** The chat API's name for it. It changes when the agent forgets the turns so far. */
  id: string;
  /** Turns, and the notes between them. */
  entries: (TurnData | string)[];
  /** Messages that wait for the open turn to end. */
  queue: string[];
  /** What is in the message box. */
  draft: string;
  /** The number of the turn whose timeline is shown. */
  selected?: number;
  /** Whether to end it once it has nothing more to do. */
  isLeft?: boolean;
  /** Whether a turn failed or paused while another conversation was shown. */
  hasNews?: boolean;
}

/** One conversation. The chat API runs one of its turns at a time. */
export class Conversation {
  readonly entries: (Turn | string)[];
  readonly data: Omit<ConversationData, "entries">;

  constructor(stored: ConversationData = { id: crypto.randomUUID(), entries: [], queue: [], draft: "" }) {
    const { entries, ...data } = stored;
    this.data = data;
    this.entries = entries.map((entry) => (typeof entry === "string" ? entry : new Turn(entry)));
  }

  get turns(): Turn[] {
    return this.entries.filter((entry) => entry instanceof Turn);
  }

  /** The turn that is running or paused. */
  get open(): Turn | undefined {
    const last = this.turns.at(-1);
    return last?.data.result ? undefined : last;
  }

  /** Whether the agent knows any of its turns. */
  get hasHistory(): boolean {
    return this.turns.at(-1)?.data.conversationId === this.data.id;
  }

  /** Makes a turn of the first waiting message, if one may start. */
  beginNext(served: Served): Turn | undefined {
    const { data, turns } = this;
    const message = this.open ? undefined : data.queue.shift();
    if (message === undefined) return undefined;
    const number = turns.length + 1;
    const requests = [{ id: crypto.randomUUID() }];
    const sentAt = new Date().toISOString();
    const turn = new Turn({ number, message, conversationId: data.id, sentAt, served, requests });
    this.entries.push(turn);
    // Someone who has gone back to an earlier turn is left to read it.
    if ((data.selected ?? turns.length) === turns.length) data.selected = number;
    return turn;
  }

  /** Says why the agent will not know the turns so far. They can still be read. */
  startAfresh(cause: string): void {
    this.data.id = crypto.randomUUID();
    this.entries.push(`${cause}. A new conversation starts here.`);
  }

  toJSON(): object {
    return { ...this.data, entries: this.entries };
  }
}
