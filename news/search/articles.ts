import { dayOf, type Clock } from "./period";
import type { Article, Listing } from "./source";

/** Each becomes a card in the reply, and two stages read them all. */
const MAX_ARTICLES = 8;
/** A tool's response may be 25 KB. The rest is for the envelope, which echoes the session's attributes. */
const MAX_BYTES = 16_000;
const MAX_URL_LENGTH = 1_000;

/** The first few usable listings, each story once, small enough for a tool's response. */
export function articlesOf(listings: readonly Listing[], clock: Clock): Article[] {
  const articles: Article[] = [];
  for (const listing of listings) {
    const article = articleOf(listing, clock);
    if (!article || articles.some((kept) => isSameStory(kept, article))) continue;
    // The result travels as a JSON string inside JSON, so it is escaped twice.
    if (Buffer.byteLength(JSON.stringify(JSON.stringify([...articles, article]))) > MAX_BYTES) break;
    if (articles.push(article) === MAX_ARTICLES) break;
  }
  return articles;
}

function articleOf(listing: Listing, clock: Clock): Article | undefined {
  const title = line(listing.title, 300);
  const url = webUrl(listing.url);
  const time = Date.parse(line(listing.time, 40));
  if (!title || !url || Number.isNaN(time)) return undefined;
  const summary = line(listing.summary, 400);
  return {
    title,
    url: url.href,
    source: line(listing.source, 100) || url.hostname,
    publishedAt: dayOf(time, clock),
    ...(summary && { summary }),
  };
}

/** A wire story appears on many sites under one headline. */
function isSameStory(one: Article, other: Article): boolean {
  return one.url === other.url || one.title.toLowerCase() === other.title.toLowerCase();
}

function webUrl(value: unknown): URL | undefined {
  if (typeof value !== "string" || !URL.canParse(value)) return undefined;
  const url = new URL(value);
  return /^https?:$/.test(url.protocol) && url.href.length <= MAX_URL_LENGTH ? url : undefined;
}

function line(value: unknown, maxLength: number): string {
  const characters = Array.from(typeof value === "string" ? value.replace(/\s+/g, " ").trim() : "");
  return characters.length > maxLength
    ? `${characters.slice(0, maxLength - 1).join("")}…`
    : characters.join("");
}
