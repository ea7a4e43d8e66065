import { InvokeCommand, LambdaClient } from "@aws-sdk/client-lambda";
import type { Chat } from "./chat";
import { chatFromEnvironment, CHAT_CLIENT, setting, type BundledChat } from "./environment";
import { createRouter } from "./router";
import type { ChatRole } from "./settings";
import { turnRunner } from "./turn-runner";
import { createRecovery, createWorker } from "./worker";

const HANDLERS = {
  router(chat: Chat) {
    const lambda = new LambdaClient(CHAT_CLIENT);
    const call = { FunctionName: setting("worker"), InvocationType: "Event" } as const;
    return createRouter(chat, (job) =>
      lambda.send(new InvokeCommand({ ...call, Payload: JSON.stringify(job) })),
    );
  },
  worker: (chat: Chat) => createWorker(chat, turnRunner(setting("turn"))),
  recovery: (chat: Chat) => createRecovery(chat, turnRunner(setting("turn"))),
} satisfies Record<ChatRole, unknown>;

/** The handler of whichever chat function this is. */
export function createChatHandler(options: BundledChat) {
  return HANDLERS[setting("role") as ChatRole](chatFromEnvironment(options));
}
