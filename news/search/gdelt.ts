import { setTimeout as sleep } from "node:timers/promises";
import { isRecord, tryParseJson } from "../json";
import { PAGE_SIZE, QueryRejected, USER_AGENT, type Listing, type NewsSource } from "./source";

export const GDELT_ORIGIN = "https://api.gdeltproject.org";

const MIN_KEYWORD_LENGTH = 3;
const MIN_PERIOD_MS = 3_600_000;
/** GDELT allows one request in five seconds, and sends no Retry-After. */
const PAUSE_MS = 5_500;
const THROTTLED = /^\s*Please limit requests/;
const BAD_QUERY = /too short|too long|too common|illegal character|\(\)|parenthetical/i;

/** GDELT refuses a whole query for one short word. These are spelt out, and others are left out. */
const SPELT_OUT = new Map([
  ["AI", "artificial intelligence"],
  ["EU", "European Union"],
  ["EV", "electric vehicle"],
  ["UK", "United Kingdom"],
  ["UN", "United Nations"],
  ["US", "United States"],
]);

/** The DOC 2.0 API. It needs no key, and gives headlines without summaries. */
export function gdelt(pauseMs = PAUSE_MS): NewsSource {
  return {
    historyDays: 88,
    async search({ keywords, start, end, signal, endsAt }) {
      const parameters = new URLSearchParams({
        query: `${termsOf(keywords).join(" ")} sourcelang:english`,
        mode: "artlist",
        format: "json",
        sort: "HybridRel",
        maxrecords: String(PAGE_SIZE),
        startdatetime: stamp(Math.min(start.getTime(), end.getTime() - MIN_PERIOD_MS)),
        enddatetime: stamp(end.getTime()),
      });
      const url = `${GDELT_ORIGIN}/api/v2/doc/doc?${parameters.toString()}`;
      const started = Date.now();
      let body = await get(url, signal);
      const tryMs = Date.now() - started;
      if (body === undefined && Date.now() + pauseMs + tryMs < endsAt) {
        await sleep(pauseMs, undefined, { signal });
        body = await get(url, signal);
      }
      if (body === undefined) throw new Error("GDELT is limiting requests.");
      return listingsOf(body);
    },
  };
}

function termsOf(keywords: string[]): string[] {
  const terms = keywords
    .map((word) => SPELT_OUT.get(word.toUpperCase()) ?? word)
    .filter((term) => term.length >= MIN_KEYWORD_LENGTH)
    .map((term) => (/[-. ]/.test(term) ? `"${term}"` : term));
  if (terms.length === 0) throw new QueryRejected();
  return terms;
}

function stamp(time: number): string {
  return new Date(time).toISOString().replace(/\D/g, "").slice(0, 14);
}

/** The body, or undefined when throttled, which comes with status 200 as well as 429. */
async function get(url: string, signal: AbortSignal): Promise<string | undefined> {
  const response = await fetch(url, { headers: { "User-Agent": USER_AGENT }, signal });
  const body = await response.text();
  if (response.status === 429 || THROTTLED.test(body)) return undefined;
  if (!response.ok) throw new Error(`GDELT answered HTTP ${response.status}.`);
  return body;
}

function listingsOf(body: string): Listing[] {
  const parsed = tryParseJson(withoutStrayCharacters(body));
  if (!isRecord(parsed)) {
    // A bad query gets status 200 and one plain sentence.
    if (!/^\s*[{<]/.test(body) && BAD_QUERY.test(body)) throw new QueryRejected();
    throw new Error("GDELT's answer is not JSON.");
  }
  const articles: unknown[] = Array.isArray(parsed.articles) ? parsed.articles : [];
  return articles.filter(isRecord).map(({ title, url, domain, seendate }) => ({
    title:
      typeof title === "string" ? title.replace(/ ([,.:;!?%)])(?= |$)/g, "$1").replaceAll("( ", "(") : title,
    url,
    source: domain,
    time: String(seendate).replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)/, "$1-$2-$3T$4:$5:"),
  }));
}

/** Titles reach the JSON with raw control characters, and with backslashes that escape nothing. */
function withoutStrayCharacters(body: string): string {
  return body.replace(/\p{Cc}/gu, " ").replace(/(\\(?:["\\/bfnrt]|u[\da-fA-F]{4}))|\\/g, "$1");
}
