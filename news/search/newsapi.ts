import { isRecord, tryParseJson } from "../json";
import { PAGE_SIZE, QueryRejected, USER_AGENT, type NewsSource } from "./source";

export const NEWSAPI_ORIGIN = "https://newsapi.org";

const WITHDRAWN = "[Removed]";

/** The `everything` endpoint. */
export const newsApi: NewsSource = {
  // The free plan serves a month, and an older date is an error. The shortest month has 28 days.
  historyDays: 27,
  // On the free plan.
  delayHours: 24,
  async search({ keywords, start, end, apiKey = "", signal }) {
    if (keywords.length === 0) throw new QueryRejected();
    const parameters = new URLSearchParams({
      q: keywords.map((word) => (/[-.]/.test(word) ? `"${word}"` : word)).join(" AND "),
      from: start.toISOString().slice(0, 19),
      to: end.toISOString().slice(0, 19),
      language: "en",
      sortBy: "relevancy",
      pageSize: String(PAGE_SIZE),
    });
    const response = await fetch(`${NEWSAPI_ORIGIN}/v2/everything?${parameters.toString()}`, {
      // In a header, the key stays out of URLs and so out of logs. A redirect would carry it elsewhere.
      headers: { "X-Api-Key": checked(apiKey), "User-Agent": USER_AGENT },
      redirect: "error",
      signal,
    });
    const body = tryParseJson(await response.text());
    if (!isRecord(body) || !Array.isArray(body.articles)) {
      const code = isRecord(body) && typeof body.code === "string" ? body.code : "no articles field";
      throw new Error(`NewsAPI answered HTTP ${response.status}: ${code}.`);
    }
    return body.articles
      .filter(isRecord)
      .filter(({ title }) => title !== WITHDRAWN)
      .map(({ title, url, source, publishedAt, description }) => ({
        title,
        url,
        source: isRecord(source) ? source.name : undefined,
        time: publishedAt,
        summary: description,
      }));
  },
};

/** `fetch` would refuse such a key with an error that quotes it, and errors are logged. */
function checked(apiKey: string): string {
  const key = apiKey.trim();
  if (!/^[!-~]+$/.test(key)) throw new Error("The NewsAPI key is empty or malformed. Set newsApiKey again.");
  return key;
}
