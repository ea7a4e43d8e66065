import * as z from "zod";
import { UNKNOWN } from "../../../policies/description";
import { toolFunction } from "../agents";
import { describeRule } from "./cases";

const text = z.string();
const taking = (shape: z.ZodRawShape) =>
  toolFunction({ inputSchema: JSON.stringify(z.toJSONSchema(z.object(shape), { reused: "ref" })) });
const folder: z.ZodType = z.object({ ownerId: text, folders: z.array(z.lazy(() => folder)) });

describeRule("model-chooses-caller", {
  valid: {
    "the ids of things": taking({ orderId: text, id: text, order: z.object({ number: text }) }),
    "words about a user": taking({
      userQuery: text,
      customerNote: text,
      accountType: text,
      notifyUser: z.boolean(),
    }),
    "a choice among fixed values": taking({ customer: z.enum(["new", "returning"]).nullable() }),
    "an unknown schema": toolFunction({ inputSchema: UNKNOWN }),
  },
  invalid: {
    userId: [taking({ userId: text }), "tools.0.inputSchema", /refund\.userId,.*context\.caller/],
    customer_email: [taking({ customer_email: z.email().nullable() }), "inputSchema", /customer_email/],
    "a longer name": [taking({ targetTenantIDs: z.array(text) }), "inputSchema", /targetTenantIDs/],
    "a nested id": [
      taking({ lines: z.array(z.object({ sku: text, customer: z.object({ id: text }) })) }),
      "inputSchema",
      /refund\.lines\.customer\.id,/,
    ],
    "an id in a recursive schema": [taking({ folder }), "inputSchema", /refund\.folder\.ownerId/],
  },
});

describeRule("model-chooses-caller", {
  options: { allow: ["refund.agent.userId"] },
  valid: { "a listed parameter": taking({ agent: z.object({ userId: text }) }) },
  invalid: { another: [taking({ userId: text }), "inputSchema", /refund\.userId/] },
});
