// A user's own program. It is copied out of the checkout, and sees only the installed package.
import * as pulumi from "@pulumi/pulumi";
import { ChatApi, fromModule, type Runtime, StagedAgent, tool } from "bedrock-stages";

const config = new pulumi.Config();
const HOURS = { weekday: "9:00 to 18:00", weekend: "10:00 to 14:00" };

const agent = new StagedAgent("library", {
  runtime: config.get<Runtime>("runtime"),
  model: "us.amazon.nova-lite-v1:0",
  instruction: "You answer questions about a library's books and hours, and nothing else.",
  tools: {
    openingHours: tool({
      description: "Look up the opening hours",
      parameters: (z) => z.object({ day: z.enum(["weekday", "weekend"]) }),
      handler: ({ day }) => ({ hours: HOURS[day] }),
    }),
    findBook: tool({
      description: "Find the shelf of a book",
      parameters: (z) => z.object({ title: z.string() }),
      handler: fromModule(() => import("./shelves"), "findBook"),
    }),
  },
  stages: {
    postProcessing: {
      parser: (output) => output.text.trim(),
      inference: { stopSequences: config.getObject<string[]>("stopSequences") },
    },
  },
  contract: {
    schema: (z) => z.object({ message: z.string(), shelves: z.array(z.string()) }),
    fallback: (text) => ({ message: text, shelves: [] }),
  },
});

export const url = new ChatApi("library", { agent }).url;
