import { invalid, Refusal } from "../refusal";
import { LISTS, unpack, type Entry, type Feedback, type Summary } from "./items";
import { pageOf, type Paging } from "./pages";
import type { ConversationsTable } from "./table";

const COMMENT_CHARACTERS = 2_000;

/** One caller's view of their conversations. Another caller's are not found, like those that never were. */
export class TranscriptReader {
  constructor(
    private readonly table: ConversationsTable,
    private readonly callerId: string,
  ) {}

  async list({ limit, after }: Paging) {
    const summaries = this.table.read<Summary>({
      pk: LISTS.summaries(this.callerId),
      by: "updated",
      where: after === undefined ? undefined : ["<", after],
      descending: true,
      batch: limit + 1,
    });
    const { page, next } = await pageOf(summaries, limit, {
      sortKey: ({ updated }) => updated,
      show: ({ sk, title, updated }) => ({ id: sk, title, updatedAt: updated.split(" ")[0] }),
    });
    return { conversations: page, next };
  }

  async open(id: string, { limit, after }: Paging) {
    const summary = await this.table.first({ pk: LISTS.summaries(this.callerId), where: ["=", id] });
    if (!summary) throw new Refusal("not_found", "You have no such conversation, or it is no longer kept.");
    const entries = this.table.read<Entry>({
      pk: LISTS.entries(this.callerId, id),
      where: after === undefined ? undefined : [">", after],
      batch: limit + 1,
    });
    const { page, next } = await pageOf(entries, limit, {
      sortKey: ({ sk }) => sk,
      show: ({ requestId, message, sent, at, feedback }) =>
        sent && { requestId, message, ...unpack(sent), at, feedback },
    });
    return { turns: page, next };
  }

  /** A second rating replaces the first. */
  async rate(id: string, requestId: string, body: Record<string, unknown>) {
    const feedback = feedbackOf(body);
    const pk = LISTS.entries(this.callerId, id);
    const entries = this.table.read<Entry>({ pk, by: "requestId", where: ["=", requestId] });
    let newest;
    for await (const entry of entries) if (entry.sent && entry.sk > (newest?.sk ?? "")) newest = entry;
    if (!newest || !(await this.table.amend(newest, { feedback }))) {
      throw new Refusal("not_found", "This conversation has no reply to that `requestId`.");
    }
    // The comment is the user's text, and stays out of the log.
    console.log(JSON.stringify({ event: "feedback", requestId, rating: feedback.rating }));
    return { requestId, ...feedback };
  }
}

function feedbackOf({ rating, comment }: Record<string, unknown>): Feedback {
  if (rating !== "up" && rating !== "down") throw invalid('`rating` must be "up" or "down".');
  if (comment === undefined || comment === null) return { rating };
  if (typeof comment === "string" && Array.from(comment).length <= COMMENT_CHARACTERS)
    return { rating, comment };
  throw invalid(`\`comment\` must be text of at most ${COMMENT_CHARACTERS} characters.`);
}
