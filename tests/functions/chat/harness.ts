import { setTimeout as sleep } from "node:timers/promises";
import { Admission } from "../../../functions/chat/admission";
import { TIMING, type Chat, type Job } from "../../../functions/chat/chat";
import { DEFAULT_CHAT_LIMITS, type ChatLimits } from "../../../functions/chat/settings";
import { runJob, type DirectClient } from "../../../functions/chat/job";
import { Requests } from "../../../functions/chat/requests";
import { createRouter } from "../../../functions/chat/router";
import { createSpending } from "../../../functions/chat/spending";
import { Table } from "../../../functions/chat/table";
import type { RunTurn } from "../../../functions/chat/turn-runner";
import { createRecovery, createWorker } from "../../../functions/chat/worker";
import { DEFAULT_LIMITS } from "../../../functions/protocol/limits";
import type { TurnEnd, TurnReply, TurnRequest } from "../../../functions/protocol/turn";
import { startTable } from "../dynamo-table";

export const PRICES = [
  { input: 1, output: 10 },
  { input: 10, output: 100 },
];

export function replyOf(text: string): TurnReply {
  return { type: "reply", reply: { text }, text, outcome: "valid", reasons: [], citations: [], counts: {} };
}

export async function until(holds: () => unknown): Promise<void> {
  while (!(await holds())) await sleep(2);
}

/** The router, worker and recovery function in this process, on a real DynamoDB client. The test delivers jobs. */
export async function startChat(limits: Partial<ChatLimits> = {}) {
  const dynamo = await startTable({
    TableName: "chat",
    KeySchema: [{ AttributeName: "pk", KeyType: "HASH" }],
    AttributeDefinitions: [{ AttributeName: "pk", AttributeType: "S" }],
  });
  const table = new Table(dynamo.client, "chat");
  const inboxes = new Map<string, any[]>();
  const options = {
    limits: { ...DEFAULT_CHAT_LIMITS, ...limits },
    message: DEFAULT_LIMITS,
    workerSeconds: 165,
    keepReplySeconds: 3600,
    prices: PRICES,
  };
  const spending =
    (limits.callerUsdPerDay ?? limits.stackUsdPerDay) ? createSpending(table, options) : undefined;
  const chat: Chat = {
    options,
    table,
    requests: new Requests(table, options.keepReplySeconds),
    admission: new Admission(table, options.limits, spending),
    spending,
    send: async (id, frame) => (inboxes.get(id)?.push(JSON.parse(JSON.stringify(frame))) ? "sent" : "gone"),
    timing: { ...TIMING },
  };
  const jobs: Job[] = [];
  const turns: TurnRequest[] = [];
  const queue = { dispatch: async (job: Job) => jobs.push(JSON.parse(JSON.stringify(job))) };
  const router = createRouter(chat, (job) => queue.dispatch(job));
  let connections = 0;

  return {
    chat,
    jobs,
    turns,
    queue,
    router,
    table,
    recover: (job: Job, run: RunTurn = async () => ({ type: "ended" })) =>
      createRecovery(chat, run)({ requestPayload: job }),
    /** Starts a job whose turn the test plays. It ends in `cancelled` when it is told to, unless it is on Classic. */
    async play(job: Job, { classic = false, direct = undefined as DirectClient | undefined } = {}) {
      let begin: (emit: (event: any) => void) => void;
      let end!: (end: TurnEnd) => void;
      const begun = new Promise<(event: any) => void>((resolve) => (begin = resolve));
      const run: RunTurn = async (turn, onEvent) => {
        turns.push(turn);
        if (!turn.cancel) return new Promise((resolve) => ((end = resolve), begin(onEvent)));
        if (classic) return { type: "error", code: "invalid_request", message: "Not on Classic." };
        end({ type: "error", code: "cancelled", message: "Stopped." });
        return { type: "ended" };
      };
      const final = runJob(chat, run, job, direct);
      return { emit: await begun, final, end: (last: TurnEnd) => (end(last), final) };
    },
    work: (job: Job, run: RunTurn = async (turn) => replyOf(`re: ${turn.message}`)) =>
      createWorker(chat, (turn, ...rest) => (turns.push(turn), run(turn, ...rest)))(job),
    async connect(callerId: string, validUntil?: number) {
      const connectionId = `connection-${connections++}`;
      const identity = JSON.stringify({ caller: { id: callerId, claims: {} }, validUntil });
      const requestContext = { eventType: "CONNECT", connectionId, authorizer: { identity } } as const;
      await router({ requestContext });
      const frames: any[] = [];
      inboxes.set(connectionId, frames);
      const send = async (frame: object) => {
        await router({ requestContext: { eventType: "MESSAGE", connectionId }, body: JSON.stringify(frame) });
        return frames.at(-1);
      };
      return {
        frames,
        send,
        /** Each frame's code, or else its type. */
        seen: () => frames.map((frame) => frame.code ?? frame.type),
        say: (requestId: string, conversationId = requestId, message = "hello") =>
          send({ type: "message", requestId, conversationId, message }),
        disconnect: () => router({ requestContext: { eventType: "DISCONNECT", connectionId } }),
        leave: () => inboxes.delete(connectionId),
      };
    },
    close() {
      dynamo.close();
    },
  };
}
