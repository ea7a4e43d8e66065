import type { StageDefinition } from "../../../bedrock/definition";
import type { TopicSummary } from "../../parser/callbacks";
import type { AgentInput } from "../../protocol/agent-input";
import { Halt } from "../../protocol/ending";
import { failureOf } from "../../protocol/failure";
import { daysFromNow } from "../../store/record-store";
import { enabledStage, type Loop } from "../context";
import { readSession } from "../history";
import { callModel } from "../model-call";
import { historyFor } from "../prompt/scratchpad";
import { summaries, transcript } from "../prompt/values";

/** A stored record: one of the caller's conversations, under that conversation's key. */
interface Remembered {
  sessionId: string;
  topics: TopicSummary[];
  /** Whether it has turns that `topics` does not cover. */
  pending: boolean;
}

/** The most summaries that one turn waits for. Each conversation leaves only one to make, unless some failed. */
const SUMMARIES_A_TURN = 3;

/** What one caller's earlier conversations were about. */
export class Memory {
  /** Undefined when the agent keeps no memory, or the request names nobody's. */
  static of(loop: Loop, { memoryId, sessionId }: AgentInput): Memory | undefined {
    const settings = loop.definition.memoryConfiguration;
    const stage = enabledStage(loop, "MEMORY_SUMMARIZATION");
    return settings && stage && memoryId
      ? new Memory(loop, sessionId, stage, settings, memoryList(memoryId))
      : undefined;
  }

  private constructor(
    private readonly loop: Loop,
    private readonly sessionId: string,
    private readonly stage: StageDefinition,
    private readonly settings: { storageDays: number; maxRecentSessions: number },
    private readonly list: string,
  ) {}

  /** Summaries of the conversations before this one, oldest first. A new one first makes those still owed. */
  async recall(conversation: string, isNew: boolean): Promise<TopicSummary[][]> {
    const { earlier } = await this.read(conversation);
    const owed = isNew ? [...earlier].filter(([, { pending }]) => pending).slice(-SUMMARIES_A_TURN) : [];
    const past = topicsOf(earlier, ({ pending }) => !pending);
    await Promise.all(
      owed.map(async ([key, record]) => earlier.set(key, await this.summarize(key, record, past))),
    );
    return topicsOf(earlier);
  }

  /** Notes that this conversation has gained a turn. */
  async touch(conversation: string): Promise<void> {
    const { own } = await this.read(conversation, 0);
    await this.put(conversation, {
      sessionId: this.sessionId,
      topics: own?.topics ?? [],
      pending: true,
    });
  }

  async close(conversation: string): Promise<void> {
    const { own, earlier } = await this.read(conversation);
    if (own?.pending) await this.summarize(conversation, own, topicsOf(earlier));
  }

  /** The key of the caller's latest conversation. */
  async newestKey(): Promise<string | undefined> {
    for await (const { key } of this.loop.ports.store.newestFirst(this.list)) return key;
    return undefined;
  }

  private async read(conversation: string, wanted = this.settings.maxRecentSessions) {
    let own: Remembered | undefined;
    const earlier: [string, Remembered][] = [];
    for await (const { key, value } of this.loop.ports.store.newestFirst(this.list)) {
      if (key === conversation) own = value as Remembered;
      if (key >= conversation) continue;
      if (earlier.length >= wanted) break;
      earlier.push([key, value as Remembered]);
    }
    return { own, earlier: new Map(earlier.reverse()) };
  }

  private async summarize(key: string, record: Remembered, past: TopicSummary[][]): Promise<Remembered> {
    try {
      const { turns } = await readSession(this.loop, record.sessionId, { named: key });
      const prompt = (squeezed: boolean) => ({
        values: {
          conversation: transcript(historyFor(turns, [], squeezed)),
          past_conversation_summary: summaries(past),
        },
      });
      const call = { key: "memory", stage: this.stage, prompt } as const;
      const topics =
        turns.length > 0
          ? (await callModel({ ...this.loop, parents: {}, state: {} }, call)).parsed
          : record.topics;
      const summarized = { ...record, topics, pending: false };
      await this.put(key, summarized);
      return summarized;
    } catch (error) {
      this.loop.signal?.throwIfAborted();
      this.loop.emit({ type: "summaryFailed", failure: failureOf(error) });
      // What was filtered or too long would only be so again. Any other is tried at the next conversation.
      if (error instanceof Halt) await this.put(key, { ...record, pending: false });
      return record;
    }
  }

  private put(key: string, value: Remembered): Promise<unknown> {
    return this.loop.ports.store.put(this.list, { key, value }, daysFromNow(this.settings.storageDays));
  }
}

function topicsOf(records: Map<string, Remembered>, keep: (record: Remembered) => boolean = () => true) {
  return [...records.values()]
    .filter((record) => keep(record) && record.topics.length > 0)
    .map(({ topics }) => topics);
}

export function memoryList(memoryId: string): string {
  return `memory#${memoryId}`;
}
