import { Agent, BedrockModel, Message, tool } from "@strands-agents/sdk";
import { parse } from "partial-json";

import { findOrder, replySchema, TOOL, toolSchema } from "./shop";
import { streamingHandler } from "./streaming-handler";
import { z } from "./used-zod";

export function createHandler({ model, instruction, createHistory }) {
  const agent = new Agent({
    model: new BedrockModel({ modelId: model, cacheConfig: { strategy: "auto" } }),
    systemPrompt: instruction,
    tools: [tool({ ...TOOL, inputSchema: toolSchema(z), callback: findOrder })],
    structuredOutputSchema: replySchema(z),
    printer: false,
  });
  return streamingHandler(createHistory(), async (earlier, message, show) => {
    agent.messages = earlier.map((each) => (each instanceof Message ? each : Message.fromJSON(each)));
    // The reply is a tool's input, so its words are read from that as it comes.
    let input = "";
    for await (const { type, event, result } of agent.stream(message)) {
      if (type === "agentResultEvent") return { reply: result.structuredOutput, messages: agent.messages };
      if (event?.type === "modelContentBlockStartEvent") input = "";
      if (event?.delta?.type === "toolUseInputDelta") show(parse((input += event.delta.input)).message);
    }
  });
}
