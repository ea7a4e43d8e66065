// The news agent three times over. They differ only in how the reply gets its format.
import * as z from "zod";
import { StagedAgent } from "../../../components";
import { newsAgent } from "../../../news/agent";
import { parseNewsConfig } from "../../../news/config";
import { DECIDING, FORMATTING, INSTRUCTION } from "../../../news/prompts";
import { replySchema } from "../../../news/reply";

// A very small model rambles, and a laptop is slow. These limits leave room for a reply with two articles.
const inference = { maxTokens: 400 };
// The model named here is never called. It is one that takes a constrained formatter.
const config = parseNewsConfig({ runtime: "converse", model: "us.anthropic.claude-haiku-4-5-20251001-v1:0" });
const news = { ...newsAgent(config), limits: { seconds: 600 } };

const { contract, ...withoutContract } = news;
new StagedAgent("instruction", {
  ...withoutContract,
  instruction: [
    INSTRUCTION,
    "Every answer is one JSON object and nothing else: no Markdown fence, no label, no text before or after it.",
    `It must fit this JSON Schema: ${JSON.stringify(z.toJSONSchema(replySchema(z)))}`,
    FORMATTING,
  ].join("\n\n"),
  // The first paragraph asks for prose.
  stages: { orchestration: { guidance: DECIDING.slice(DECIDING.indexOf("\n\n")).trim(), inference } },
});

for (const [name, constrained] of [
  ["stages", false],
  ["constrained", true],
] as const) {
  const { orchestration, postProcessing } = news.stages!;
  new StagedAgent(name, {
    ...news,
    stages: {
      orchestration: { ...orchestration, inference },
      postProcessing: { ...postProcessing, inference, constrained },
    },
  });
}
