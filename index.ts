import { ChatApi, StagedAgent } from "bedrock-stages";
import { newsAgent } from "./news/agent";
import { readNewsConfig } from "./news/config";

const config = readNewsConfig();

const agent = new StagedAgent("news", newsAgent(config));
const chat = new ChatApi("news", { agent, auth: config.auth });

export const chatUrl = chat.url;
export const chatConnectArn = chat.connectArn;
export const turnFunctionArn = agent.turnFunctionArn;
export const agentVersion = agent.version;
export const agentId = agent.agentId;
export const agentAliasId = agent.agentAliasId;
