import type { ConverseRequest, Model } from "../../../bedrock/converse";
import { ChatClient, type ChatError, type PausedFrame } from "../../../client";
import { deployLocally } from "../../../local/deployment";
import { respond } from "../../../local/models/respond";
import { readPrompt } from "../../../local/models/stand-in/prompt";
import { standIn } from "../../../local/models/stand-in/stand-in";
import { Faults } from "./faults";
import { chatUrlOf, FINAL, LEDGER, observedSockets, tillStack } from "./support";

const TURNS_A_CONVERSATION = 5;
/** Few enough that each turn has a process to itself, as on Lambda. */
const AT_ONCE = 5;
const ATTEMPTS = 12;
/** Just past a request's deadline, by which even one whose worker and recovery both failed must have ended. */
const WAIT_MS = 240_000;

/** What the model's prompt says became of each call for an order. */
function resultsFor(order: string, { messages }: ConverseRequest): string[] {
  const blocks = messages.flatMap(({ content }) => content);
  const ids = blocks.flatMap(({ toolUse }: any) => (toolUse?.input.order === order ? toolUse.toolUseId : []));
  return blocks.flatMap(({ toolResult }) =>
    ids.includes(toolResult?.toolUseId) ? toolResult!.content[0].text : [],
  );
}

/**
 * Each turn asks for one write, and two in five need an approval. A client asks again after each failure.
 * The scripted model knows only its prompt: it calls the tool unless that shows a call which may have run.
 */
export async function runUnderFaults({
  turns,
  seed,
  severity = 1,
}: {
  turns: number;
  seed: number;
  severity?: number;
}) {
  const writes = new Map<string, number>();
  /** The number of the latest message for each order. */
  const attempts = new Map<string, number>();
  const finals = new Map<string, Set<string>>();
  const counts = { requests: 0, pauses: 0, done: 0, denied: 0, unsure: 0, overtaken: 0 };
  const slowest = { seconds: 0, ending: "" };
  const broken = {
    "requests without a final frame": [] as string[],
    "requests with two different final frames": [] as string[],
    "writes repeated": [] as string[],
    "writes forgotten": [] as string[],
    "writes without an approval": [] as string[],
    "replies at odds with the ledger": [] as string[],
    "pauses lost": [] as string[],
    "conversations stuck": [] as string[],
  };

  const generic = standIn();
  const model: Model = async (request, signal, onText) => {
    const { stage, question } = readPrompt(request);
    if (stage !== "orchestration") return generic(request, signal, onText);
    const [tool, order, attempt] = question.trim().split(" ");
    const results = resultsFor(order, request);
    const told = (pattern: RegExp) => results.some((result) => pattern.test(result));
    const mayHaveRun = results.some((result) => !/never run|not run/.test(result));
    const answer = told(/^receipt/)
      ? "done"
      : mayHaveRun
        ? "unsure"
        : told(/user denied/)
          ? "denied"
          : undefined;
    if (writes.has(order) && !mayHaveRun) {
      // A turn that was given up may still be asking, and cannot know what the next one did. It must not write.
      if (Number(attempt) < attempts.get(order)!) counts.overtaken++;
      else broken["writes forgotten"].push(order);
    }
    return respond(
      request,
      answer ? `<answer>${answer} ${order}</answer>` : { tool, input: { order } },
      onText,
    );
  };
  const ledger = async (request: Request) => {
    const order = await request.text();
    writes.set(order, (writes.get(order) ?? 0) + 1);
    return new Response(`receipt for ${order}`);
  };

  const stack = await tillStack("converse");
  const faults = new Faults(seed, severity);
  const deployment = await deployLocally(
    { ...stack, setup: { services: { [LEDGER]: ledger } } },
    { model: faults.unreliable(model) },
  );
  const WebSocket = observedSockets((socket) =>
    socket.on("message", (data) => {
      const { type, requestId } = JSON.parse(String(data));
      if (FINAL.includes(type)) finals.set(requestId, (finals.get(requestId) ?? new Set()).add(String(data)));
      else if (faults.strikes("client dropped")) socket.terminate();
    }),
  );
  const connect = (id: string) =>
    new ChatClient<{ message: string }>({
      url: chatUrlOf(deployment, id),
      WebSocket,
      patienceSeconds: 3,
      attempts: 50,
      onDelta: () => undefined,
    });

  type Ending = { text?: string; code?: ChatError["code"]; paused?: PausedFrame };
  async function request(send: (options: object) => Promise<{ text: string }>): Promise<Ending> {
    const requestId = `r${++counts.requests}`;
    const start = performance.now();
    const ending: Ending = await send({ requestId, signal: AbortSignal.timeout(WAIT_MS) }).catch(
      (error) => error,
    );
    const seconds = Math.round((performance.now() - start) / 1000);
    if (seconds > slowest.seconds) Object.assign(slowest, { seconds, ending: ending.code ?? "reply" });
    if (!finals.has(requestId)) broken["requests without a final frame"].push(requestId);
    return ending;
  }

  /** Two tabs answer at once. */
  async function answer(
    tabs: ChatClient[],
    { calls }: PausedFrame,
    approved: boolean,
    order: string,
  ): Promise<Ending> {
    counts.pauses++;
    const answers = calls.map(({ id }) => ({ id, approved }));
    const endings = await Promise.all(
      tabs.map((tab) => request((options) => tab.answer("c", answers, options))),
    );
    const codes = endings.map(({ code }) => code);
    if (codes.every((code) => code === "invalid_request" || code === "conversation_busy"))
      broken["pauses lost"].push(order);
    return endings.find(({ text }) => text) ?? {};
  }

  async function turn(tabs: ChatClient[], number: number): Promise<void> {
    const order = `order-${number}`;
    const tool = number % 5 < 3 ? "charge" : "refund";
    const approves = number % 20 !== 19;
    let allowed = tool === "charge";
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      attempts.set(order, attempt);
      let ending = await request((options) => tabs[0].send("c", `${tool} ${order} ${attempt}`, options));
      if (!allowed && writes.has(order)) broken["writes without an approval"].push(order);
      if (ending.code === "conversation_busy") break;
      if (ending.paused) {
        allowed = approves;
        ending = await answer(tabs, ending.paused, approves, order);
      }
      const said = /^(done|denied|unsure) order-(\d+)$/.exec(ending.text ?? "");
      if (!said) continue;
      const verdict = said[1] as "done" | "denied" | "unsure";
      counts[verdict]++;
      if (!allowed && writes.has(order)) broken["writes without an approval"].push(order);
      const wrong =
        Number(said[2]) !== number || (verdict !== "unsure" && writes.has(order) !== (verdict === "done"));
      if (wrong) broken["replies at odds with the ledger"].push(order);
      return;
    }
    broken["conversations stuck"].push(order);
  }

  let next = 0;
  async function converse(): Promise<void> {
    while (next < turns) {
      const first = next;
      next += TURNS_A_CONVERSATION;
      const tabs = [connect(`caller-${first}`), connect(`caller-${first}`)];
      for (let number = first; number < Math.min(first + TURNS_A_CONVERSATION, turns); number++)
        await turn(tabs, number);
      for (const tab of tabs) tab.close();
    }
  }
  try {
    await Promise.all(Array.from({ length: AT_ONCE }, converse));
  } finally {
    faults.stop();
    await deployment.close();
  }

  for (const [order, times] of writes) if (times > 1) broken["writes repeated"].push(order);
  for (const frames of finals.values())
    if (frames.size > 1) broken["requests with two different final frames"].push([...frames].join());
  return { counts: { ...counts, writes: writes.size }, slowest, struck: faults.struck, broken };
}
