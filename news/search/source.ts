/** An article as the model sees it. The first four fields are the reply's own. */
export interface Article {
  title: string;
  url: string;
  source: string;
  /** `YYYY-MM-DD`, in the user's time zone. */
  publishedAt: string;
  summary?: string;
}

/** An article as a source gave it. Any field may be missing, or of any type. */
export type Listing = Partial<Record<"title" | "url" | "source" | "time" | "summary", unknown>>;

export interface SourceQuery {
  keywords: string[];
  start: Date;
  end: Date;
  apiKey?: string;
  signal: AbortSignal;
  /** When the signal will abort, in milliseconds since 1970. */
  endsAt: number;
}

export interface NewsSource {
  /** How far back it can be asked. */
  historyDays: number;
  /** How much of the newest news it may withhold. */
  delayHours?: number;
  /** @throws QueryRejected when other keywords may work. Any other error means that it is unavailable. */
  search(query: SourceQuery): Promise<Listing[]>;
}

export class QueryRejected extends Error {
  override readonly name = "QueryRejected";
}

/** GDELT can take 13 s just to say that it is throttling. This allows two such tries, and the pause between. */
export const SEARCH_SECONDS = 35;

/** Some are asked for beyond those that the model is given, as repeats and broken entries are left out. */
export const PAGE_SIZE = 25;

/** Both sources refuse, or throttle harder, a request that names no application. */
export const USER_AGENT = "bedrock-stages-news/1";
