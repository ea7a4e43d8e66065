import * as pulumi from "@pulumi/pulumi";
import { ChatApi, type ChatApiArgs, ExistingAgent } from "../../../../components";

const agent = new ExistingAgent("library", { agentId: "AGENT12345", agentAliasId: "ALIAS12345" });
const chat = new ChatApi("library", {
  agent,
  ...new pulumi.Config().getObject<Partial<ChatApiArgs>>("chat"),
});

export const { url, httpUrl, httpArn } = chat;
