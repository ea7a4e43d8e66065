import { plainReply, replySchema, type NewsReply } from "./reply";
import { dropInventedUrls } from "./review";
import { fromModule, tool, type StagedAgentArgs } from "bedrock-stages";
import type { NewsConfig } from "./config";
import { DECIDING, FORMATTING, INSTRUCTION, SORTING } from "./prompts";
import { SEARCH_SECONDS } from "./search/source";

/** A research assistant with one tool, whose every reply has one shape. */
export function newsAgent(config: NewsConfig): StagedAgentArgs<NewsReply> {
  const { model, runtime, stages, allowedHosts, alias, guardrail, monitoring, logText } = config;
  return {
    model,
    runtime,
    instruction: INSTRUCTION,
    tools: { searchNews: searchTool(config) },
    stages: {
      preProcessing: { enabled: false, guidance: SORTING, ...stages.preProcessing },
      orchestration: { guidance: DECIDING, ...stages.orchestration },
      postProcessing: { guidance: FORMATTING, ...stages.postProcessing },
    },
    contract: {
      schema: replySchema,
      fallback: plainReply,
      review: (reply, turn) => dropInventedUrls(reply, turn, allowedHosts),
    },
    alias,
    guardrail,
    monitoring,
    logText,
  };
}

function searchTool({ newsSource, newsApiKey }: NewsConfig) {
  const usesKey = newsSource === "newsapi" && newsApiKey !== undefined;
  return tool({
    description: "Search recent news articles by keywords. Returns each one's title, URL, source and date.",
    parameters: (z) =>
      z.object({
        query: z.string().describe("3 to 5 English keywords: topic, people or organisations, place"),
        from: z.iso.date().optional().describe("The first day to search, as YYYY-MM-DD"),
        to: z.iso.date().optional().describe("The last day to search, as YYYY-MM-DD"),
      }),
    secrets: usesKey ? { apiKey: newsApiKey } : undefined,
    // Above the search's own limit, so that a slow source is "unavailable" and not a failed tool.
    timeoutSeconds: SEARCH_SECONDS + 3,
    handler: fromModule(() => import("./search/search"), usesKey ? "searchNewsApi" : "searchGdelt"),
  });
}
