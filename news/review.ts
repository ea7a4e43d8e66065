import { isRecord } from "./json";
import type { ReviewedTurn } from "bedrock-stages/runtime";
import type { NewsReply } from "./reply";

/** Drops each article and link that no search of this turn returned, unless its host is allowed. */
export function dropInventedUrls(
  reply: NewsReply,
  turn: Pick<ReviewedTurn, "toolResults" | "count">,
  allowedHosts: readonly string[],
): NewsReply {
  const returned = new Set(turn.toolResults.flatMap(({ result }) => urlsIn(result)).map(pageOf));
  const isKnown = (url: string) => returned.has(pageOf(url)) || allowedHosts.some((host) => isOn(host, url));
  const articles = reply.articles.filter(({ url }) => isKnown(url));
  const links = reply.other_links.filter(({ link }) => isKnown(link));

  const dropped = reply.articles.length - articles.length + reply.other_links.length - links.length;
  turn.count("DroppedUrls", dropped);
  if (dropped === 0) return reply;
  const foundNothing = reply.intent === "NEWS_SEARCH" && articles.length === 0 && returned.size === 0;
  return { ...reply, intent: foundNothing ? "NO_RESULTS" : reply.intent, articles, other_links: links };
}

/** Only an article's own URL counts. One in a headline or a summary is a stranger's text. */
function urlsIn(result: unknown): string[] {
  const articles: unknown[] = isRecord(result) && Array.isArray(result.articles) ? result.articles : [];
  return articles.flatMap((article) =>
    isRecord(article) && typeof article.url === "string" ? article.url : [],
  );
}

function pageOf(url: string): string {
  return URL.canParse(url) ? new URL(url).href.replace(/#.*/, "") : url;
}

function isOn(host: string, url: string): boolean {
  const hostname = URL.canParse(url) ? new URL(url).hostname : "";
  return host.startsWith("*.") ? hostname.endsWith(host.slice(1)) : hostname === host;
}
