import assert from "node:assert/strict";
import { mock } from "node:test";
import { gdelt } from "../../news/search/gdelt";
import { newsApi } from "../../news/search/newsapi";
import { createSearch, type SearchArgs } from "../../news/search/search";

const context = {
  attributes: { user_time: "2026-03-18T00:30:00+01:00 (Wednesday, Europe/Paris)" },
  secrets: { apiKey: "the-key" },
  signal: new AbortController().signal,
};

type Answer = Response | ((request: Request) => Promise<Response>);
let requests: Request[];
let logged: string[];

/** Each request gets the next answer. Nothing leaves the process. */
function answering(...answers: Answer[]) {
  mock.method(globalThis, "fetch", async (url: string, init: RequestInit) => {
    const request = new Request(url, init);
    const answer = answers[requests.push(request) - 1]!;
    return typeof answer === "function" ? answer(request) : answer;
  });
}

const sent = (name: string) => new URL(requests.at(-1)!.url).searchParams.get(name);

describe("the news search", () => {
  beforeEach(() => {
    [requests, logged] = [[], []];
    mock.method(console, "warn", (line: string) => logged.push(line));
  });
  afterEach(() => mock.restoreAll());

  describe("on GDELT", () => {
    const search = (args: Partial<SearchArgs> = {}) =>
      createSearch(gdelt(1))({ query: "solar power", ...args }, context);
    const listing = (id: number | string, more = {}) => ({
      url: `https://example.com/${id}`,
      title: `Story ${id}`,
      seendate: "20260316T233000Z",
      domain: "example.com",
      ...more,
    });
    const found = (...articles: unknown[]) => Response.json({ articles });

    it("tidies a title, and dates it in the user's time zone", async () => {
      answering(found(listing(1, { title: "Rates hold at 3 % , bank says ( again ) of .NET" })));
      assert.deepEqual(await search({ from: "2026-03-16", to: "2026-03-17" }), {
        status: "found",
        note: "Say what these show together, with their dates and sources. Claim no more than they say.",
        period: { from: "2026-03-16", to: "2026-03-17" },
        articles: [
          {
            title: "Rates hold at 3%, bank says (again) of .NET",
            url: "https://example.com/1",
            source: "example.com",
            publishedAt: "2026-03-17",
          },
        ],
      });
      assert.deepEqual([sent("startdatetime"), sent("enddatetime")], ["20260315230000", "20260317225959"]);
      assert.match(requests[0]!.headers.get("user-agent")!, /^bedrock-stages/);
    });

    for (const [query, expected] of [
      ["EU AI regulation", '"European Union" "artificial intelligence" regulation'],
      ["U.S. F-16 sale to Xi's rivals", '"United States" "F-16" sale rivals'],
      ['oil OR (gas) domainis:example.com -coal "', 'oil gas domainis "example.com" coal'],
      ["São Paulo élections", "São Paulo élections"],
    ]) {
      it(`sends ${query} as plain terms`, async () => {
        answering(found());
        await search({ query });
        assert.equal(sent("query"), `${expected} sourcelang:english`);
      });
    }

    it("reads a missing list as no results", async () => {
      answering(Response.json({}));
      assert.equal((await search()).status, "no_results");
    });

    it("reads a body with stray characters", async () => {
      answering(
        new Response(
          JSON.stringify({ articles: [listing(1, { title: 'A_"b" \\ c' })] }).replace("_", "\u0001\\'"),
        ),
      );
      assert.equal((await search()).articles[0]!.title, `A '"b" \\ c`);
    });

    it("tells a refused query, which has status 200, from no results", async () => {
      answering(new Response("Your query was too short or too long."));
      assert.equal((await search()).status, "bad_query");
      assert.equal((await search({ query: "Xi ?" })).status, "bad_query");
      assert.equal(requests.length, 1);
    });

    it("tries once more when throttled, with either status", async () => {
      const throttled = (status: number) =>
        new Response("Please limit requests to one every 5 seconds", { status });
      answering(throttled(200), found(listing(1)), throttled(429), throttled(200));
      assert.equal((await search()).status, "found");
      assert.equal((await search()).status, "unavailable");
      assert.equal(requests.length, 4);
    });

    for (const [seconds, status, tries] of [
      [13, "found", 2],
      [20, "unavailable", 1],
    ] as const) {
      it(`makes ${tries} of its two tries when being throttled takes ${seconds} s`, async () => {
        let now = Date.now();
        mock.method(Date, "now", () => now);
        const slowly = async () => {
          now += seconds * 1000;
          return new Response("", { status: 429 });
        };
        answering(slowly, found(listing(1)));
        assert.deepEqual([(await search()).status, requests.length], [status, tries]);
      });
    }

    const failures: Record<string, () => Answer> = {
      "an error status": () => Response.json({}, { status: 503 }),
      "a web page": () => new Response("<html><script>go()</script></html>"),
      "a body that is cut off": () => new Response('{"articles":[{"url":"https://exa'),
      "a broken connection": () => () => Promise.reject(new TypeError("fetch failed")),
      silence: () => (request) =>
        new Promise((_, reject) => request.signal.addEventListener("abort", reject)),
    };
    for (const [name, answer] of Object.entries(failures)) {
      it(`is unavailable after ${name}, and logs no keywords`, async () => {
        answering(answer());
        assert.equal((await createSearch(gdelt(1), 200)({ query: "solar" }, context)).status, "unavailable");
        assert.equal(logged.length, 1);
        assert.doesNotMatch(logged[0]!, /solar/);
      });
    }

    it("keeps results for 15 minutes, and failures not at all", async () => {
      answering(new Response("", { status: 500 }), found(listing(1)), found(listing(2)));
      const cached = createSearch(gdelt(1));
      const title = async () => (await cached({ query: "solar" }, context)).articles[0]?.title;
      assert.deepEqual([await title(), await title(), await title()], [undefined, "Story 1", "Story 1"]);
      const later = Date.now() + 15 * 60_000;
      mock.method(Date, "now", () => later);
      assert.equal(await title(), "Story 2");
    });

    it("leaves out repeats and broken entries", async () => {
      const broken = [
        null,
        listing(3, { url: "javascript:alert(1)" }),
        listing(4, { seendate: "" }),
        listing(5, { title: 5 }),
      ];
      answering(
        found(
          listing(1),
          listing(1, { title: "Other" }),
          listing(2, { title: "STORY 1" }),
          ...broken,
          listing(6),
        ),
      );
      assert.deepEqual(
        (await search()).articles.map(({ title }) => title),
        ["Story 1", "Story 6"],
      );
    });

    it("searches what it can of a period, and says so", async () => {
      answering(found(), found(), found());
      const shortened = await search({ from: "2020-01-01", to: "2030-01-01" });
      assert.deepEqual(shortened.period, { from: "2025-12-20", to: "2026-03-18" });
      assert.match(shortened.note!, /last 88 days/);
      assert.deepEqual((await search({ from: "2026-03-10", to: "2026-03-02" })).period, {
        from: "2026-03-02",
        to: "2026-03-10",
      });
      assert.equal((await search({ to: "2020-01-01" })).status, "bad_query");
      assert.equal((await search({ from: "2026-03-21" })).status, "bad_query");
      await search({ from: "2026-03-18" });
      assert.deepEqual([sent("startdatetime"), sent("enddatetime")], ["20260317223000", "20260317233000"]);
    });
  });

  describe("on NewsAPI", () => {
    const search = (apiKey = "the-key") =>
      createSearch(newsApi)({ query: "EU AI F-16", from: "2025-01-01" }, { ...context, secrets: { apiKey } });
    const listing = (id: number, more = {}) => ({
      source: { id: null, name: "Example Wire" },
      title: `Story ${id}`,
      description: null,
      url: `https://example.com/${id}`,
      publishedAt: "2026-03-16T10:00:00Z",
      ...more,
    });
    const found = (...articles: unknown[]) => Response.json({ status: "ok", articles });

    it("sends the key in a header, and no date that the free plan refuses", async () => {
      answering(found());
      assert.equal((await search("the-key\n")).status, "no_results");
      assert.equal(requests[0]!.headers.get("x-api-key"), "the-key");
      assert.doesNotMatch(requests[0]!.url, /the-key/);
      assert.deepEqual([sent("q"), sent("from")], ['EU AND AI AND "F-16"', "2026-02-18T23:00:00"]);
    });

    it("says that the last day may be withheld, when it finds nothing in a period that reaches it", async () => {
      answering(found(), found(), found(listing(1)));
      const noteFor = async (to: string) =>
        (await createSearch(newsApi)({ query: "solar", to }, context)).note;
      assert.match((await noteFor("2026-03-17"))!, /may withhold the last 24 hours/);
      assert.doesNotMatch(await noteFor("2026-03-16"), /withhold/);
      assert.doesNotMatch(await noteFor("2026-03-18"), /withhold/);
    });

    it("skips withdrawn articles, and takes null fields", async () => {
      answering(
        found(listing(1, { title: "[Removed]" }), listing(2, { source: null, description: "Two\nlines" })),
      );
      assert.deepEqual((await search()).articles, [
        {
          title: "Story 2",
          url: "https://example.com/2",
          source: "example.com",
          publishedAt: "2026-03-16",
          summary: "Two lines",
        },
      ]);
    });

    it("logs an error's code, and tells the model only that it is unavailable", async () => {
      answering(
        Response.json({ status: "error", code: "apiKeyInvalid", message: "the-key" }, { status: 401 }),
      );
      const result = await search();
      assert.equal(result.status, "unavailable");
      assert.doesNotMatch(JSON.stringify(result), /apiKey/);
      assert.match(logged[0]!, /401: apiKeyInvalid/);
      assert.equal((await search("the-key\nand more")).status, "unavailable");
      assert.doesNotMatch(logged.join(), /the-key/);
    });

    it("stays within a tool's 25 KB, whatever the articles hold", async () => {
      const huge = (id: number) =>
        listing(id, { title: `${id}${'"'.repeat(9000)}`, description: "\u0001🌍".repeat(9000) });
      answering(found(...Array.from({ length: 25 }, (_, id) => huge(id))));
      const result = await search();
      assert.ok(result.articles.length > 1);
      assert.ok(Buffer.byteLength(JSON.stringify({ body: JSON.stringify(result) })) < 17_000);
    });
  });
});
