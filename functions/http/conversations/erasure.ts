import { randomUUID } from "node:crypto";
import { logFailure } from "../../chat/log";
import type { TurnRequest } from "../../protocol/turn";
import { Refusal } from "../refusal";
import type { Call } from "../route";
import { LISTS, type Entry } from "./items";
import type { ConversationsTable } from "./table";

/** One request erases for this long, well inside the function's time limit, and then asks to be sent again. */
const WORKING_MS = 40_000;
/** How long an erasure that dies can keep a conversation busy. */
const LOCK_MS = 120_000;
const CONVERSATIONS_AT_ONCE = 4;

/** Erases what is kept about one caller. What leads to a thing goes after it, so a second try finds the rest. */
export class Erasure {
  private readonly callerId: string;
  private readonly until = Date.now() + WORKING_MS;

  constructor(
    private readonly table: ConversationsTable,
    private readonly call: Pick<Call, "chat" | "runTurn" | "identity">,
  ) {
    this.callerId = call.identity.caller.id;
  }

  /** The agent is asked even when nothing is noted here: the conversation may be older than this table. */
  async conversation(conversationId: string): Promise<number> {
    const { table, callerId } = this;
    const ticket = { callerId, conversationId, requestId: randomUUID(), deadline: Date.now() + LOCK_MS };
    // A running turn would write its history after this had erased it.
    const lock = this.call.chat.admission.lock(ticket);
    if ((await lock.take()) !== undefined) {
      throw new Refusal(
        "conversation_busy",
        "A turn is running. Cancel it or wait for it, then erase again.",
      );
    }
    try {
      const noted = await table.first({ pk: LISTS.ids(callerId), where: ["=", conversationId] });
      await this.tellAgent(conversationId, "conversation");
      await this.eraseEntries(conversationId);
      await table.delete({ pk: LISTS.summaries(callerId), sk: conversationId });
      await table.delete({ pk: LISTS.ids(callerId), sk: conversationId });
      return noted ? 1 : 0;
    } finally {
      await lock.giveBack();
    }
  }

  /** A conversation that cannot be erased now does not keep the others from it. */
  async everything(): Promise<number> {
    const ids = this.table.read({ pk: LISTS.ids(this.callerId) }, "all");
    const failures: unknown[] = [];
    let erased = 0;
    const work = async () => {
      for (let next = await ids.next(); !next.done; next = await ids.next()) {
        this.checkTime();
        await this.conversation(next.value.sk).then(
          () => erased++,
          (error: unknown) => failures.push(error),
        );
      }
    };
    const workers = Array.from({ length: CONVERSATIONS_AT_ONCE }, work);
    await Promise.all(workers.map((each) => each.catch((error: unknown) => failures.push(error))));
    if (failures.length > 0) throw failures[0];
    await this.tellAgent(randomUUID(), "memory");
    return erased;
  }

  private async eraseEntries(conversationId: string): Promise<void> {
    const { requests } = this.call.chat;
    const { table, callerId } = this;
    for await (const entry of table.read<Entry>({ pk: LISTS.entries(callerId, conversationId) }, "all")) {
      this.checkTime();
      const name = { callerId, requestId: entry.requestId };
      // Since this request lapsed, its id may have gone to one in another conversation.
      if ((await requests.find(name))?.ticket.conversationId === conversationId) await requests.forget(name);
      await table.delete(entry);
    }
  }

  private async tellAgent(conversationId: string, erase: TurnRequest["erase"]): Promise<void> {
    const { runTurn, identity } = this.call;
    const control = { signal: AbortSignal.timeout(WORKING_MS), mayRetry: () => Date.now() < this.until };
    const end = await runTurn({ caller: identity.caller, conversationId, erase }, () => undefined, control);
    if (end.type === "ended") return;
    logFailure("erase", end.type === "error" ? (end.detail ?? end.code) : end.type);
    throw new Refusal("failed", "The agent's history could not be erased. Try again.");
  }

  private checkTime(): void {
    if (Date.now() < this.until) return;
    throw new Refusal("timeout", "There was too much to erase at once. Send the request again for the rest.");
  }
}
