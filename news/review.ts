import type { ReviewedTurn } from "bedrock-stages/runtime";
import { articlesFound } from "./known";
import type { NewsReply } from "./reply";

/** Drops each article and link that no search of this turn returned, unless its host is allowed. */
export function dropInventedUrls(
  reply: NewsReply,
  turn: Pick<ReviewedTurn, "toolResults" | "count">,
  allowedHosts: readonly string[],
): NewsReply {
  // Only an article's own URL counts. One in a headline or a summary is a stranger's text.
  const returned = new Set(articlesFound(turn).map(({ url }) => pageOf(url)));
  const isKnown = (url: string) => returned.has(pageOf(url)) || allowedHosts.some((host) => isOn(host, url));
  const articles = reply.articles.filter(({ url }) => isKnown(url));
  const links = reply.other_links.filter(({ link }) => isKnown(link));
  turn.count(
    "DroppedUrls",
    reply.articles.length - articles.length + reply.other_links.length - links.length,
  );
  return { ...reply, articles, other_links: links };
}

function pageOf(url: string): string {
  return URL.canParse(url) ? new URL(url).href.replace(/#.*/, "") : url;
}

function isOn(host: string, url: string): boolean {
  const hostname = URL.canParse(url) ? new URL(url).hostname : "";
  return host.startsWith("*.") ? hostname.endsWith(host.slice(1)) : hostname === host;
}
