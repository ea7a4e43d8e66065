import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { ChatApi, fromModule, type ReplyOf, type Runtime, StagedAgent, tool } from "bedrock-stages";

const config = new pulumi.Config();

const orders = new aws.dynamodb.Table("orders", {
  billingMode: "PAY_PER_REQUEST",
  hashKey: "customerId",
  rangeKey: "orderId",
  attributes: [
    { name: "customerId", type: "S" },
    { name: "orderId", type: "S" },
  ],
});

const agent = new StagedAgent("support", {
  runtime: config.require<Runtime>("runtime"),
  model: "us.amazon.nova-lite-v1:0",
  instruction: "You answer a signed-in customer's questions about their own orders, and nothing else.",
  tools: {
    findOrder: tool({
      description: "Look up one of the customer's orders: its items, its status and where the parcel is",
      // The customer is no parameter, so the model has no way to name one.
      parameters: (z) => z.object({ orderId: z.int().describe("The order's number, such as 1001") }),
      environment: { TABLE: orders.name },
      secrets: { carrierKey: { arn: config.require("carrierKeyArn") } },
      permissions: [{ actions: ["dynamodb:GetItem"], resources: [orders.arn] }],
      handler: fromModule(() => import("./orders"), "findOrder"),
    }),
  },
  stages: {
    orchestration: {
      guidance: "Ask for the order's number when it is missing. Never promise a delivery date.",
    },
  },
  contract: {
    schema: (z) =>
      z.object({
        message: z.string().describe("The answer, for the customer"),
        orders: z
          .array(z.object({ orderId: z.string(), status: z.string() }))
          .describe("The orders that were found in this turn"),
      }),
    fallback: (text) => ({ message: text, orders: [] }),
    // The model may list only orders that the tool returned.
    review: (reply, { toolResults }) => {
      const found = toolResults.map(({ result }) => (result as { orderId?: string }).orderId);
      return { ...reply, orders: reply.orders.filter(({ orderId }) => found.includes(orderId)) };
    },
  },
});

const auth = { issuer: config.require("issuer"), audience: config.require("audience"), claims: ["sub"] };

export const url = new ChatApi("support", { agent, auth }).url;
export type Reply = ReplyOf<typeof agent>;
