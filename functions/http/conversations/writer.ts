import type { Job, RequestObserver } from "../../chat/chat";
import type { FinalFrame } from "../../chat/frames";
import type { Ticket } from "../../chat/requests";
import { LISTS, pack, type Entry, type Summary } from "./items";
import { CONVERSATIONS_ENV, type Retention } from "./settings";
import { tableFromEnvironment, type ConversationsTable, type Key } from "./table";

const DAY_MS = 86_400_000;
const TITLE_CHARACTERS = 80;

export function createTranscriptWriter(): RequestObserver {
  const retention = JSON.parse(process.env[CONVERSATIONS_ENV.retention] ?? "") as Retention;
  return new TranscriptWriter(tableFromEnvironment(), retention);
}

/** Keeps what each caller said and was sent, through either door. Both writes hold the conversation's lock. */
export class TranscriptWriter implements RequestObserver {
  constructor(
    private readonly table: ConversationsTable,
    private readonly retention: Retention,
  ) {}

  async admitted({ ticket, turn }: Job): Promise<void> {
    const { table, retention } = this;
    const { callerId, conversationId, requestId, deadline } = ticket;
    const [key, at] = [entryKey(ticket), new Date().toISOString()];
    const summaryKey = { pk: LISTS.summaries(callerId), sk: conversationId };
    const [summary, paused] = await Promise.all([
      table.first<Summary>({ pk: summaryKey.pk, where: ["=", conversationId] }),
      turn.answers && table.first<Entry>({ pk: key.pk, descending: true }),
      // First, so that whatever else is written can be found and erased.
      table.put({ pk: LISTS.ids(callerId), sk: conversationId }, deadline + retention.idDays * DAY_MS),
    ]);
    const message = turn.message ?? paused?.message;
    const expiry = deadline + retention.days * DAY_MS;
    const updated = `${at} ${conversationId}`;
    await Promise.all([
      table.put({ ...key, requestId, at, message }, expiry),
      message && table.put({ ...summaryKey, title: summary?.title ?? titleOf(message), updated }, expiry),
    ]);
  }

  async settled(ticket: Ticket, frame: FinalFrame): Promise<void> {
    if (frame.type === "reply") await this.table.amend(entryKey(ticket), { sent: pack(frame) });
  }
}

/** A request's id alone will not do: it does not sort, and is free again once its reply is no longer kept. */
function entryKey({ callerId, conversationId, requestId, startBy }: Ticket): Key {
  return { pk: LISTS.entries(callerId, conversationId), sk: `${startBy} ${requestId}` };
}

function titleOf(message: string): string {
  const characters = Array.from(message.trim().replace(/\s+/g, " "));
  const fits = characters.length <= TITLE_CHARACTERS;
  return (fits ? characters : [...characters.slice(0, TITLE_CHARACTERS - 1), "…"]).join("");
}
