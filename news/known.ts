// What the searches of a turn settle, so that no model has to write it.
import type { TurnFacts } from "bedrock-stages/runtime";
import { isRecord } from "./json";
import type { NewsReply } from "./reply";
import type { Article } from "./search/source";

type Searches = Pick<TurnFacts, "toolResults">;

/** Every article that a search returned, once. */
export function articlesFound({ toolResults }: Searches): NewsReply["articles"] {
  const articles = toolResults.flatMap(({ result }) =>
    isRecord(result) && Array.isArray(result.articles) ? (result.articles as Article[]) : [],
  );
  const byUrl = new Map(articles.map((article) => [article.url, article]));
  return [...byUrl.values()].map(({ title, url, source, publishedAt }) => ({
    title,
    url,
    source,
    publishedAt,
  }));
}

/** Only whether the user wanted an analysis is the model's to judge. */
export function intentOf(written: NewsReply["intent"], turn: Searches): NewsReply["intent"] {
  if (turn.toolResults.length === 0) return "CHAT_ONLY";
  if (articlesFound(turn).length === 0) return "NO_RESULTS";
  return written === "TOPIC_ANALYSIS" ? written : "NEWS_SEARCH";
}
