import assert from "node:assert/strict";
import type { NewsReply } from "../../../news/reply";
import { AWS_TYPES, ofType } from "../../../local/resource";
import { loadStack, testStack, type AskOptions, type TestStack } from "../../../local/test-stack";
import { ROOT } from "../../support/command";
import { newsStack } from "./stacks";

const EU_AI = "What is the latest on EU AI regulation?";
const ask = (stack: TestStack, question: string, options?: AskOptions) =>
  stack.ask<NewsReply>(question, { now: "2026-03-18T10:00:00Z", ...options });

for (const name of ["dev", "prod"] as const) {
  describe(`the news agent on ${name}, with the stand-in`, () => {
    const isProd = name === "prod";
    let stack: TestStack;
    before(async () => (stack = testStack(await newsStack(name))));
    after(() => stack.close());

    it("breaks no rule, and has an alias, a guardrail and a dashboard only in prod", () => {
      assert.deepEqual(stack.findings, []);
      for (const type of [AWS_TYPES.agentAlias, AWS_TYPES.guardrail, "aws:cloudwatch/dashboard:Dashboard"]) {
        assert.equal(ofType(stack.resources, type).length, isProd ? 1 : 0, type);
      }
      assert.equal(stack.outputs.agentAliasId === "TSTALIASID", !isProd);
    });

    it("answers a question about news through every enabled stage", async () => {
      const { reply, outcome, toolCalls, requests } = await ask(stack, EU_AI);
      assert.deepEqual([outcome, reply.intent, reply.articles.length], ["valid", "NEWS_SEARCH", 3]);
      assert.match(reply.message, /EU panel backs yearly audits/);
      assert.deepEqual(
        toolCalls.map((call) => call.arguments),
        [{ query: "EU AI regulation", from: "2026-03-11", to: "2026-03-18" }],
      );
      assert.deepEqual(
        requests.map(({ requestMetadata, inferenceConfig }) => [
          requestMetadata!.stage,
          inferenceConfig.temperature,
        ]),
        [
          ...(isProd ? [["PRE_PROCESSING", 0]] : []),
          ["ORCHESTRATION", 0.4],
          ["ORCHESTRATION", 0.4],
          ["POST_PROCESSING", 0],
        ],
      );
    });

    for (const [question, intent, message] of [
      ["Any news on the Mars mission?", "NEWS_SEARCH", /Mars sample mission slips/],
      ["tell me about climate change", "NEWS_SEARCH", /Climate summit/],
      ["Compare recent solar and wind power", "TOPIC_ANALYSIS", /Solar power.*Offshore wind/],
      ["Hi there, how are you?", "CHAT_ONLY", /^Hello/],
      ["How are you today?", "CHAT_ONLY", /^Hello/],
      ["Thanks!", "CHAT_ONLY", /^You're welcome/],
      ["What's the latest on the US election?", "NEWS_SEARCH", /election ends/],
      ["What happened with that tech company?", "CHAT_ONLY", /^Which one/],
      ["Latest news on underwater basket weaving", "NO_RESULTS", /no articles.*fictional.*\?$/],
    ] as const) {
      it(`gives ${intent} for "${question}"`, async () => {
        const { reply, outcome } = await ask(stack, question);
        assert.deepEqual([outcome, reply.intent], ["valid", intent]);
        assert.match(reply.message, message);
        assert.equal(reply.articles.length > 0, intent === "NEWS_SEARCH" || intent === "TOPIC_ANALYSIS");
      });
    }

    it("says that the source is down, not that there is no news", async () => {
      const services = { "https://api.gdeltproject.org": () => new Response("", { status: 503 }) };
      assert.match((await ask(stack, "Any news on malaria?", { services })).reply.message, /could not reach/);
    });
  });
}

describe("the news agent, changed by config alone", () => {
  const KEY = "key-7f3a9c";
  let stack: TestStack;
  before(async () => {
    stack = await loadStack({
      directory: ROOT,
      config: {
        runtime: "converse",
        model: "us.anthropic.claude-haiku-4-5-20251001-v1:0",
        stages: {
          orchestration: { inference: { temperature: "0.2" } },
          postProcessing: { constrained: true },
        },
        newsSource: "newsapi",
        newsApiKey: { secure: "ciphertext" },
        allowedHosts: ["*.example.org"],
        auth: { issuer: "https://id.example.com", audience: "news" },
      },
      setup: { secrets: { newsApiKey: KEY } },
    });
  });
  after(() => stack.close());

  it("searches NewsAPI on Converse, with only the settings that the model takes", async () => {
    const { reply, requests } = await ask(stack, EU_AI);
    assert.deepEqual(stack.findings, []);
    assert.equal(reply.articles[0]!.source, "The Example Ledger");
    assert.deepEqual(
      [requests[0]!.inferenceConfig.temperature, requests[0]!.inferenceConfig.topP],
      [0.2, undefined],
    );
  });

  it("sends the key, and holds it in no bundle or environment", async () => {
    let sent: string | null = null;
    const newsApi = (request: Request) => {
      sent = request.headers.get("x-api-key");
      return Response.json({ status: "ok", articles: [] });
    };
    await ask(stack, "Any news on malaria?", { services: { "https://newsapi.org": newsApi } });
    assert.equal(sent, KEY);
    const holders = stack.resources.filter(({ props }) => JSON.stringify(props).includes(KEY));
    assert.deepEqual(
      holders.map(({ type }) => type),
      [AWS_TYPES.secretVersion],
    );
  });

  it("drops an invented link in the shipped bundle, and keeps an allowed one", async () => {
    const links = ["https://help.example.org/", "https://invented.example.net/"].map((link) => ({
      title: "More",
      link,
    }));
    const written = {
      intent: "CHAT_ONLY",
      confidence: 50,
      message: "Hello",
      articles: [],
      other_links: links,
    };
    const { reply, outcome, counts } = await ask(stack, "Hello", {
      script: { postProcessing: [JSON.stringify(written)] },
    });
    assert.deepEqual([outcome, reply.other_links, counts], ["mended", links.slice(0, 1), { DroppedUrls: 1 }]);
  });
});
