import type { PromptConfiguration } from "../../../bedrock/prompt-configuration";
import type { TopicSummary } from "../../../bedrock/parser-wire";
import { Refusal } from "../errors";
import { callModel } from "../model-call";
import { summaries, transcript, type Value } from "../prompt/values";
import type { Run } from "../run";
import type { History } from "../store/history";
import { daysFromNow } from "../store/record-store";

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
  static of(run: Run, history: History): Memory | undefined {
    const settings = run.definition.memoryConfiguration;
    const stage = run.enabled("MEMORY_SUMMARIZATION");
    const { memoryId } = run.input;
    return settings && stage && memoryId
      ? new Memory(run, history, stage, settings, `memory#${memoryId}`)
      : undefined;
  }

  private constructor(
    private readonly run: Run,
    private readonly history: History,
    private readonly stage: PromptConfiguration,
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
      sessionId: this.run.input.sessionId,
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
    for await (const { key } of this.run.ports.store.newestFirst(this.list)) return key;
    return undefined;
  }

  private async read(conversation: string, wanted = this.settings.maxRecentSessions) {
    let own: Remembered | undefined;
    const earlier: [string, Remembered][] = [];
    for await (const { key, value } of this.run.ports.store.newestFirst(this.list)) {
      if (key === conversation) own = value as Remembered;
      if (key >= conversation) continue;
      if (earlier.length >= wanted) break;
      earlier.push([key, value as Remembered]);
    }
    return { own, earlier: new Map(earlier.reverse()) };
  }

  private async summarize(key: string, record: Remembered, past: TopicSummary[][]): Promise<Remembered> {
    try {
      const { turns } = await this.history.read(record.sessionId, key);
      const values = { conversation: transcript(turns), past_conversation_summary: summaries(past) };
      const topics = turns.length > 0 ? await this.topics(values) : record.topics;
      const summarized = { ...record, topics, pending: false };
      await this.put(key, summarized);
      return summarized;
    } catch (error) {
      this.run.options.signal?.throwIfAborted();
      this.run.options.onSummary?.({ error });
      // Trying again would only be filtered again.
      if (error instanceof Refusal) await this.put(key, { ...record, pending: false });
      return record;
    }
  }

  private async topics(values: Record<string, Value>): Promise<TopicSummary[]> {
    const started = Date.now();
    const member = "memorySummarizationParsedResponse";
    const call = callModel(this.run, this.stage, { traceId: `${this.run.id}-memory`, member, values });
    // Classic has no trace for this stage, so its events go nowhere.
    let step = await call.next();
    while (!step.done) step = await call.next();
    const { inputTokens, outputTokens } = step.value.response.usage;
    this.run.options.onSummary?.({ inputTokens, outputTokens, ms: Date.now() - started });
    return step.value.parsed.topicwiseSummaries;
  }

  private put(key: string, value: Remembered): Promise<void> {
    return this.run.ports.store.put(this.list, { key, value }, daysFromNow(this.settings.storageDays));
  }
}

function topicsOf(records: Map<string, Remembered>, keep: (record: Remembered) => boolean = () => true) {
  return [...records.values()]
    .filter((record) => keep(record) && record.topics.length > 0)
    .map(({ topics }) => topics);
}
