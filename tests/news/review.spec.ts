import assert from "node:assert/strict";
import * as z from "zod";
import { plainReply, replySchema, type NewsReply } from "../../news/reply";
import { dropInventedUrls } from "../../news/review";

const article = (url: string) => ({ title: "T", url, source: "S", publishedAt: "2026-03-18" });
const replyWith = (urls: string[], links: string[] = []): NewsReply => ({
  ...plainReply("News."),
  intent: "NEWS_SEARCH",
  articles: urls.map(article),
  other_links: links.map((link) => ({ title: "L", link })),
});

function review(reply: NewsReply, results: unknown[], allowedHosts: string[] = []) {
  const counts: Record<string, unknown> = {};
  const toolResults = results.map((result) => ({ tool: "searchNews", arguments: {}, result }));
  return {
    counts,
    reply: dropInventedUrls(
      reply,
      { toolResults, count: (name, amount) => (counts[name] = amount) },
      allowedHosts,
    ),
  };
}

describe("the news agent's review", () => {
  const found = { articles: [{ ...article("https://example.com/a"), summary: "See https://example.net/" }] };

  it("leaves alone what any search returned", () => {
    const reply = replyWith(["https://EXAMPLE.com/a#top"], ["https://example.com/b"]);
    const reviewed = review(reply, [
      found,
      "The tool failed.",
      { articles: [article("https://example.com/b")] },
    ]);
    assert.equal(reviewed.reply, reply);
    assert.deepEqual(reviewed.counts, { DroppedUrls: 0 });
  });

  it("drops and counts the rest, near misses and links in summaries too", () => {
    const reply = replyWith(
      ["https://example.com/a", "https://example.com/", "https://example.com/a?b"],
      ["https://example.net/"],
    );
    assert.deepEqual(review(reply, [found]), {
      reply: replyWith(["https://example.com/a"]),
      counts: { DroppedUrls: 3 },
    });
  });

  it("keeps allowed hosts, and nothing that only looks like one", () => {
    const kept = ["https://example.org/x", "https://docs.example.net/"];
    const lookalikes = [
      "https://a.example.org/",
      "https://example.org@example.com/",
      "https://notexample.net/",
    ];
    assert.deepEqual(
      review(
        replyWith([], [...kept, ...lookalikes]),
        [],
        ["example.org", "*.example.net"],
      ).reply.other_links.map(({ link }) => link),
      kept,
    );
  });

  it("does not claim articles when all were invented", () => {
    assert.equal(review(replyWith(["https://example.com/a"]), [{ articles: [] }]).reply.intent, "NO_RESULTS");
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
