import { ChatApi, clientTool, StagedAgent, tool } from "../../../components";

const agent = new StagedAgent("desk", {
  runtime: "converse",
  model: "us.amazon.nova-lite-v1:0",
  // It has no listed price.
  fallbackModels: ["us.amazon.nova-next-v1:0"],
  instruction: "You help a customer with refunds for their own orders, and nothing else.",
  guardrail: {},
  tools: {
    refund: tool({
      description: "Refund some lines of an order",
      parameters: (z) =>
        z.object({ order: z.string(), lines: z.array(z.object({ sku: z.string(), count: z.int() })) }),
      approval: true,
      handler: ({ order }) => ({ refunded: order }),
    }),
    locate: clientTool({
      description: "Find where the customer is",
      parameters: (z) => z.object({}),
      result: (z) => z.object({ city: z.string() }),
    }),
    findOrder: tool({
      description: "Look up an order",
      parameters: (z) => z.object({ id: z.string(), page: z.int() }),
      handler: ({ id }) => ({ id, status: "shipped" }),
    }),
  },
});

new ChatApi("chat", { agent, limits: { callerPerMinute: 1000 } });
