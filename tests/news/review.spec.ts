import assert from "node:assert/strict";
import * as z from "zod";
import { articlesFound, intentOf } from "../../news/known";
import { plainReply, replySchema, type NewsReply } from "../../news/reply";
import { dropInventedUrls } from "../../news/review";

const article = (url: string) => ({ title: "T", url, source: "S", publishedAt: "2026-03-18" });
const replyWith = (urls: string[], links: string[] = []): NewsReply => ({
  ...plainReply("News."),
  intent: "NEWS_SEARCH",
  articles: urls.map(article),
  other_links: links.map((link) => ({ title: "L", link })),
});

function review(reply: NewsReply, allowedHosts: string[] = []) {
  const counts: Record<string, unknown> = {};
  const count = (name: string, amount?: number) => (counts[name] = amount);
  const result = { articles: [{ ...article("https://example.com/a"), summary: "See https://example.net/" }] };
  const toolResults = [{ tool: "searchNews", arguments: {}, result }];
  return { counts, reply: dropInventedUrls(reply, { toolResults, count }, allowedHosts) };
}

describe("what the news agent's code knows", () => {
  const [a, b] = ["https://example.com/a", "https://example.com/b"].map(article);
  const after = (...results: unknown[]) => ({
    toolResults: results.map((result) => ({ tool: "searchNews", arguments: {}, result })),
  });

  it("lists each article of each search once, without its summary", () =>
    assert.deepEqual(
      articlesFound(
        after({ articles: [{ ...a, summary: "More" }] }, "The tool failed.", { articles: [a, b] }),
      ),
      [a, b],
    ));

  it("leaves the model only the choice between a search and an analysis", () => {
    const turns = [after(), after({ articles: [] }), after({ articles: [a] })];
    const intents = (written: NewsReply["intent"]) => turns.map((turn) => intentOf(written, turn));
    assert.deepEqual(intents("CHAT_ONLY"), ["CHAT_ONLY", "NO_RESULTS", "NEWS_SEARCH"]);
    assert.deepEqual(intents("TOPIC_ANALYSIS"), ["CHAT_ONLY", "NO_RESULTS", "TOPIC_ANALYSIS"]);
  });
});

describe("the news agent's review", () => {
  it("keeps what a search returned, and drops and counts the rest, near misses and links in summaries too", () => {
    const [urls, kept] = [["https://example.com/a"], ["https://EXAMPLE.com/a#top"]];
    assert.deepEqual(
      review(
        replyWith(
          [...urls, "https://example.com/"],
          [...kept, "https://example.net/", "https://example.com/a?b"],
        ),
      ),
      {
        reply: replyWith(urls, kept),
        counts: { DroppedUrls: 3 },
      },
    );
  });

  it("keeps allowed hosts, and nothing that only looks like one", () => {
    const kept = ["https://example.org/x", "https://docs.example.net/"];
    const lookalikes = [
      "https://a.example.org/",
      "https://example.org@example.com/",
      "https://notexample.net/",
    ];
    assert.deepEqual(
      review(replyWith([], [...kept, ...lookalikes]), ["example.org", "*.example.net"]).reply.other_links.map(
        ({ link }) => link,
      ),
      kept,
    );
  });
});

describe("the news agent's schema", () => {
  const fits = (reply: unknown) => replySchema(z).safeParse(reply).success;

  it("takes the fallback", () => assert.ok(fits(plainReply(""))));

  it("takes only web links and plain dates", () => {
    assert.ok(fits(replyWith(["http://example.com/a"], ["https://example.com/b"])));
    assert.ok(!fits(replyWith(["javascript:alert(1)"])));
    assert.ok(!fits(replyWith([], ["ftp://example.com/"])));
    assert.ok(
      !fits({ ...plainReply(""), articles: [{ ...article("https://example.com"), publishedAt: "today" }] }),
    );
  });
});
