// The tool and the reply's schema, which every library is given. Each brings its own zod.
export const TOOL = { name: "findOrder", description: "Look up one of the customer's orders" };

export const toolSchema = (z) => z.object({ id: z.string().describe("The order's id") });

export const replySchema = (z) =>
  z.object({
    message: z.string().describe("What to tell the customer"),
    orders: z
      .array(z.object({ id: z.string(), status: z.string() }))
      .describe("The orders that the message is about"),
    needsHuman: z.boolean().describe("Whether a person should take over"),
  });

export const findOrder = ({ id }) => ({
  id,
  status: "shipped",
  shippedOn: "Monday",
  expected: "Thursday before 18:00",
  items: [
    { sku: "LAMP-01", name: "Desk lamp", count: 1, price: 39.5 },
    { sku: "BULB-07", name: "Spare bulb", count: 1, price: 4.25 },
  ],
});
