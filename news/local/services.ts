import { GDELT_ORIGIN } from "../search/gdelt";
import { NEWSAPI_ORIGIN } from "../search/newsapi";
import { searchSamples } from "./sample-index";

/** The sample index, behind each source's origin and in its wire format, so that the shipped tool runs unchanged. */
export const sampleServices = { [GDELT_ORIGIN]: serveGdelt, [NEWSAPI_ORIGIN]: serveNewsApi };

function serveGdelt(request: Request): Response {
  const parameter = parametersOf(request);
  const terms = termsOf(parameter("query")).filter((term) => !term.includes(":"));
  if (terms.length === 0 || terms.some((term) => term.length < 3)) {
    return new Response("Your query was too short or too long.\n", {
      headers: { "content-type": "text/html" },
    });
  }
  const time = (name: string) =>
    new Date(parameter(name).replace(/^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)$/, "$1-$2-$3T$4:$5:$6Z"));
  const articles = searchSamples(terms, time("startdatetime"), time("enddatetime")).map((article) => ({
    url: article.url,
    url_mobile: "",
    title: article.title.replace(/[,%)]/g, " $&").replaceAll("(", "( "),
    seendate: article.time.toISOString().replace(/[-:]|\.\d+/g, ""),
    socialimage: "",
    domain: new URL(article.url).hostname,
    language: "English",
    sourcecountry: "",
  }));
  return Response.json(articles.length > 0 ? { articles } : {});
}

function serveNewsApi(request: Request): Response {
  if (!request.headers.get("x-api-key")) {
    return Response.json(
      { status: "error", code: "apiKeyMissing", message: "No key was sent." },
      { status: 401 },
    );
  }
  const parameter = parametersOf(request);
  const terms = termsOf(parameter("q")).filter((term) => term !== "AND");
  const time = (name: string) => new Date(`${parameter(name)}Z`);
  const articles = searchSamples(terms, time("from"), time("to")).map((article) => ({
    source: { id: null, name: article.outlet },
    author: null,
    title: article.title,
    description: article.summary,
    url: article.url,
    urlToImage: null,
    publishedAt: article.time.toISOString().replace(/\.\d+/, ""),
    content: null,
  }));
  return Response.json({ status: "ok", totalResults: articles.length, articles });
}

function parametersOf(request: Request): (name: string) => string {
  const { searchParams } = new URL(request.url);
  return (name) => searchParams.get(name) ?? "";
}

/** Words, and phrases in quotes. */
function termsOf(query: string): string[] {
  return Array.from(query.matchAll(/"([^"]*)"|\S+/g), ([word, phrase]) => phrase ?? word);
}
