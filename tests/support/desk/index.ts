// An agent whose tools pause, on each runtime. Its writes go to a service, where a test can count them.
import { clientTool, StagedAgent, tool } from "../../../components";

const write = async (args, { idempotencyKey, caller }) => {
  const body = JSON.stringify({ args, idempotencyKey, by: caller.id });
  return (await fetch("https://ledger.invalid/", { method: "POST", body })).text();
};

for (const runtime of ["classic", "converse"] as const) {
  new StagedAgent(runtime, {
    runtime,
    model: "us.amazon.nova-lite-v1:0",
    instruction: "You help a customer with their own orders, and nothing else.",
    tools: {
      refund: tool({
        description: "Refund some lines of an order",
        parameters: (z) =>
          z.object({
            order: z.string(),
            lines: z.array(z.object({ sku: z.string(), count: z.int().min(1) })),
            note: z.string().nullable(),
          }),
        approval: ({ order, lines }) => {
          if (order === "broken") throw new Error("No rule for that.");
          return lines.length > 1;
        },
        handler: write,
      }),
      remark: tool({
        description: "Leave a remark",
        parameters: (z) => z.object({ about: z.object({ order: z.string(), counts: z.array(z.number()) }) }),
        handler: write,
      }),
      locate: clientTool({
        description: "Find where the customer is",
        result: (z) => z.object({ city: z.string() }),
      }),
    },
    contract: {
      schema: (z) => z.object({ message: z.string(), used: z.array(z.string()).default([]) }),
      answerField: "message",
      fallback: (message) => ({ message, used: [] }),
      review: (reply, { toolResults }) => ({ ...reply, used: toolResults.map(({ tool }) => tool).sort() }),
      reviewKeepsAnswer: true,
    },
  });
}
