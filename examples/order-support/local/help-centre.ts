import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";

const ARTICLES = [
  {
    about: /return|send.*back/i,
    text: "You can return anything within 30 days of delivery, and we pay the postage.",
  },
  { about: /refund/i, text: "A refund goes back to the card that you paid with, within five working days." },
  { about: /warranty|guarantee/i, text: "Electrical goods have a warranty of two years." },
];

/** A real MCP server, in place of the help centre's. */
export const helpCentre = createMcpHandler(() => {
  const server = new McpServer({ name: "help-centre", version: "1.0.0" });
  server.registerTool(
    "search_articles",
    {
      description: "Search the shop's help articles, on returns, refunds and warranties",
      inputSchema: z.object({ query: z.string().describe("What the customer wants to know") }),
      annotations: { readOnlyHint: true },
    },
    ({ query }) => {
      const found = ARTICLES.filter(({ about }) => about.test(query)).map(({ text }) => text);
      return { content: [{ type: "text", text: found.join(" ") || "No article covers that." }] };
    },
  );
  return server;
});
