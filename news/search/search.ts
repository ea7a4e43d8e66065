import type { ToolContext } from "bedrock-stages/runtime";
import { articlesOf } from "./articles";
import { gdelt } from "./gdelt";
import { keywordsOf } from "./keywords";
import { newsApi } from "./newsapi";
import { clockOf, dayOf, periodOf } from "./period";
import { QueryRejected, SEARCH_SECONDS, type Article, type NewsSource } from "./source";

export interface SearchArgs {
  query: string;
  from?: string;
  to?: string;
}

export interface SearchResult {
  /** Only `no_results` says that there is no such news. After `unavailable`, nothing is known. */
  status: "found" | "no_results" | "bad_query" | "unavailable";
  /** The days that were searched. */
  period?: { from: string; to: string };
  /** What the model should know, or do next. */
  note?: string;
  articles: Article[];
}

type SearchContext = Pick<ToolContext, "attributes" | "signal"> & { secrets: { apiKey?: string } };

const HOUR_MS = 3_600_000;
/** GDELT updates this often, and both sources ration requests. */
const CACHE_MS = 15 * 60_000;
const CACHE_ENTRIES = 200;

const FOUND = "Say what these show together, with their dates and sources. Claim no more than they say.";
const NOT_FOUND = "Nothing was found. Say so, and ask the user one question that would improve the search.";

export const searchGdelt = createSearch(gdelt());
export const searchNewsApi = createSearch(newsApi);

export function createSearch(source: NewsSource, timeoutMs = SEARCH_SECONDS * 1000) {
  const cache = new Map<string, { expires: number; articles: Article[] }>();

  return async (args: SearchArgs, { attributes, secrets, signal }: SearchContext): Promise<SearchResult> => {
    const clock = clockOf(attributes.user_time);
    const reach = `The search covers only the last ${source.historyDays} days, up to ${dayOf(clock.now, clock)}.`;
    const searched = periodOf(args, clock, source.historyDays);
    if (!searched) return { status: "bad_query", note: reach, articles: [] };

    const { start, end, shortened } = searched;
    const period = { from: dayOf(start.getTime(), clock), to: dayOf(end.getTime(), clock) };
    const keywords = keywordsOf(args.query);
    const key = JSON.stringify([keywords, period, clock.offsetMs]);
    let entry = cache.get(key);
    if (!entry || entry.expires <= Date.now()) {
      try {
        const endsAt = Date.now() + timeoutMs;
        const listings = await withTimeout(timeoutMs, signal, (limited) =>
          source.search({ keywords, start, end, apiKey: secrets.apiKey, signal: limited, endsAt }),
        );
        entry = { expires: Date.now() + CACHE_MS, articles: articlesOf(listings, clock) };
      } catch (error) {
        return failure(error);
      }
      if (cache.size >= CACHE_ENTRIES) cache.clear();
      cache.set(key, entry);
    }
    const { articles } = entry;
    const found = articles.length > 0;
    const notes = found ? [FOUND] : [NOT_FOUND, delayNote(source, clock.now - end.getTime())];
    const note = [shortened && reach, ...notes].filter(Boolean).join(" ");
    return { status: found ? "found" : "no_results", period, articles, note };
  };
}

function delayNote({ delayHours = 0 }: NewsSource, msSincePeriod: number): string | undefined {
  if (msSincePeriod >= delayHours * HOUR_MS) return undefined;
  return `The source may withhold the last ${delayHours} hours, so there may be newer news. Say so.`;
}

async function withTimeout<T>(ms: number, outer: AbortSignal, work: (signal: AbortSignal) => Promise<T>) {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(new Error(`No answer in ${ms} ms.`)), ms);
  try {
    return await work(AbortSignal.any([outer, limit.signal]));
  } finally {
    clearTimeout(timer);
  }
}

function failure(error: unknown): SearchResult {
  if (error instanceof QueryRejected) {
    const note = "The source refused these keywords. Search once more, with plain, unabbreviated words.";
    return { status: "bad_query", note, articles: [] };
  }
  console.warn(
    JSON.stringify({ level: "WARN", message: "The news source is unavailable", cause: String(error) }),
  );
  const note =
    "The news source did not answer, so nothing is known either way. Say so, and do not search again now.";
  return { status: "unavailable", note, articles: [] };
}
