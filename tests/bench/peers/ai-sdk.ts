import { amazonBedrock } from "@ai-sdk/amazon-bedrock";
import { Output, tool, ToolLoopAgent } from "ai";

import { findOrder, replySchema, TOOL, toolSchema } from "./shop";
import { streamingHandler } from "./streaming-handler";
import { z } from "./used-zod";

const providerOptions = { bedrock: { cachePoint: { type: "default" } } };

export function createHandler({ model, instruction, createHistory }) {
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
  return streamingHandler(createHistory(), async (earlier, content, show) => {
    const messages = [...earlier, { role: "user", content }];
    const result = await agent.stream({ messages });
    for await (const partial of result.partialOutputStream) show(partial.message);
    return { reply: await result.output, messages: [...messages, ...(await result.responseMessages)] };
  });
}
