import { amazonBedrock } from "@ai-sdk/amazon-bedrock";
import { Output, tool, ToolLoopAgent } from "ai";

import { findOrder, replySchema, TOOL, toolSchema } from "./shop";
import { streamingHandler } from "./streaming-handler";
import { z } from "./used-zod";

const providerOptions = { bedrock: { cachePoint: { type: "default" } } };

export function createHandler({ model, instruction }) {
  const agent = new ToolLoopAgent({
    model: amazonBedrock(model),
    instructions: { role: "system", content: instruction, providerOptions },
    tools: {
      [TOOL.name]: tool({ description: TOOL.description, inputSchema: toolSchema(z), execute: findOrder }),
    },
    output: Output.object({ schema: replySchema(z) }),
    // A point on each step's last message caches the conversation too.
    prepareStep: ({ messages }) => ({
      messages: messages.map((message, index) => ({
        ...message,
        providerOptions: index === messages.length - 1 ? providerOptions : undefined,
      })),
    }),
  });
  const messages = [];
  return streamingHandler(async (content, show) => {
    messages.push({ role: "user", content });
    const result = await agent.stream({ messages });
    for await (const partial of result.partialOutputStream) show(partial.message);
    messages.push(...(await result.responseMessages));
    return result.output;
  });
}
