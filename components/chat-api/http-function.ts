import type * as pulumi from "@pulumi/pulumi";
import { CHAT_ENV } from "../../functions/chat/settings";
import { bundleHandler } from "../bundle/bundle";
import { ownModule } from "../bundle/from-module";
import { createLambda, mayInvoke, type Lambda } from "../lambda";
import type { Conversations } from "./conversations";
import { bundledChat, chatAccess, runnerSeconds, type FunctionsArgs } from "./functions";

/** Serves every HTTP route. It runs a turn itself, so that it can stream it. */
export function createHttpFunction(
  name: string,
  { chat, origins, conversations }: { chat: FunctionsArgs; origins: string[]; conversations?: Conversations },
  parent: pulumi.Resource,
): Lambda {
  const { turnFunctionArn } = chat.agent;
  const createRoutes =
    conversations && ownModule("functions/http/conversations/routes", "conversationRoutes");
  const access = chatAccess(chat, [
    "GetItem",
    "PutItem",
    "UpdateItem",
    ...(conversations ? ["DeleteItem"] : []),
  ]);
  return createLambda(
    name,
    {
      code: bundleHandler({
        label: `The function "${name}"`,
        factory: { module: "functions/http/handler", name: "createHttpHandler" },
        options: { ...bundledChat(chat), origins, createRoutes },
      }),
      environment: { ...access.environment, [CHAT_ENV.turn]: turnFunctionArn },
      permissions: [
        ...access.permissions,
        mayInvoke([turnFunctionArn]),
        ...(conversations ? [conversations.mayManage] : []),
      ],
      timeoutSeconds: runnerSeconds(chat),
    },
    parent,
  );
}
