import type { ReviewedTurn } from "bedrock-stages/runtime";
import type { NewsReply } from "./reply";

/** Drops each link that is no article's, unless its host is allowed. One in a headline or a summary is a stranger's text. */
export function dropInventedUrls(
  reply: NewsReply,
  { count }: Pick<ReviewedTurn, "count">,
  allowedHosts: readonly string[],
): NewsReply {
  const returned = new Set(reply.articles.map(({ url }) => pageOf(url)));
  const links = reply.other_links.filter(
    ({ link }) => returned.has(pageOf(link)) || allowedHosts.some((host) => isOn(host, link)),
  );
  count("DroppedUrls", reply.other_links.length - links.length);
  return { ...reply, other_links: links };
}

function pageOf(url: string): string {
  return URL.canParse(url) ? new URL(url).href.replace(/#.*/, "") : url;
}

function isOn(host: string, url: string): boolean {
  const hostname = URL.canParse(url) ? new URL(url).hostname : "";
  return host.startsWith("*.") ? hostname.endsWith(host.slice(1)) : hostname === host;
}
