import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { InvokeCommand, LambdaClient } from "@aws-sdk/client-lambda";
import { invokeTurn } from "../turn/invoke";
import { Admission } from "./admission";
import type { Chat } from "./chat";
import { CHAT_ENV, type ChatOptions, type ChatRole } from "./options";
import { Requests } from "./requests";
import { createRouter } from "./router";
import { createSender } from "./sockets";
import { Table } from "./table";
import { createRecovery, createWorker } from "./worker";

/** By default the SDK waits for ever, and one stalled call would use up a function's time. */
const QUICK_CALLS = {
  requestHandler: { connectionTimeout: 3_000, requestTimeout: 8_000, throwOnRequestTimeout: true },
};

const HANDLERS = {
  router(chat: Chat) {
    const lambda = new LambdaClient(QUICK_CALLS);
    const call = { FunctionName: setting("worker"), InvocationType: "Event" } as const;
    return createRouter(chat, (job) =>
      lambda.send(new InvokeCommand({ ...call, Payload: JSON.stringify(job) })),
    );
  },
  worker(chat: Chat) {
    // A second attempt could run the turn twice.
    const lambda = new LambdaClient({ maxAttempts: 1 });
    return createWorker(chat, (turn, onEvent) => invokeTurn(lambda, setting("turn"), turn, { onEvent }));
  },
  recovery: createRecovery,
} satisfies Record<ChatRole, unknown>;

/** The handler of whichever chat function this is. */
export function createChatHandler(options: ChatOptions) {
  const table = new Table(new DynamoDBClient(QUICK_CALLS), setting("table"));
  return HANDLERS[setting("role") as ChatRole]({
    options,
    table,
    requests: new Requests(table, options.keepReplySeconds),
    admission: new Admission(table, options.limits),
    send: createSender(setting("connectionsUrl"), QUICK_CALLS),
  });
}

function setting(name: keyof typeof CHAT_ENV): string {
  const value = process.env[CHAT_ENV[name]];
  if (!value) throw new Error(`The environment variable ${CHAT_ENV[name]} is not set.`);
  return value;
}
