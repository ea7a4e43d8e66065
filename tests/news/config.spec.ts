import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { parseNewsConfig } from "../../news/config";

/** As Pulumi hands config over: every value is text. */
function parse(config: Record<string, unknown>) {
  const entries = Object.entries(config).map(([key, value]) => [
    key,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  return parseNewsConfig(Object.fromEntries(entries));
}

describe("the news agent's config", () => {
  it("needs no key", () => {
    const { runtime, newsSource, alias, guardrail, monitoring, auth } = parse({});
    assert.deepEqual([runtime, newsSource], ["classic", "gdelt"]);
    assert.deepEqual([alias, guardrail, monitoring, auth], Array(4).fill(undefined));
  });

  it("reads a number that `pulumi config set --path` stored as text, and leaves stop sequences as text", () => {
    const { stages } = parse({
      stages: { orchestration: { inference: { temperature: "0.2", stopSequences: ["1", "\n"] } } },
    });
    assert.deepEqual(stages.orchestration, { inference: { temperature: 0.2, stopSequences: ["1", "\n"] } });
  });

  it("switches a feature with true and false", () => {
    const { alias, guardrail, monitoring, auth } = parse({
      alias: { version: 3 },
      guardrail: false,
      monitoring: true,
      auth: "iam",
    });
    assert.deepEqual([alias, guardrail, monitoring, auth], [{ version: 3 }, undefined, {}, undefined]);
  });

  it("keeps the key a secret, even if it was set as plain text", async () => {
    assert.ok(await pulumi.isSecret(parse({ newsSource: "newsapi", newsApiKey: "123" }).newsApiKey!));
  });

  const mistakes: [Record<string, unknown>, RegExp][] = [
    [{ modle: "x" }, /modle: no such key\. Use one of: runtime, model,/],
    [{ runtime: "Classic" }, /runtime: expected one of "classic"\|"converse"/],
    [{ stages: { postprocessing: {} } }, /stages\.postprocessing: no such key/],
    [{ stages: { orchestration: { enabled: false } } }, /stages\.orchestration\.enabled: no such key/],
    [
      { stages: { preProcessing: { enabled: "yes" } } },
      /stages\.preProcessing\.enabled: expected true or false/,
    ],
    [
      { stages: { postProcessing: { inference: { stopSequences: "}" } } } },
      /inference\.stopSequences: expected array/,
    ],
    [{ newsSource: "newsapi" }, /newsApiKey: .*pulumi config set --secret newsApiKey/],
    [{ allowedHosts: ["https://example.com/"] }, /allowedHosts\[0\]: expected a host/],
    [{ alias: { version: "latest" } }, /alias\.version: expected number/],
    [{ alias: "live" }, /alias: expected keys from: name, version/],
    [{ auth: { issuer: "https://id.example.com" } }, /auth\.audience: expected your app's client id/],
    [{ model: " ", guardrail: { strength: "max" } }, /model: [^]*guardrail\.strength: /],
  ];
  for (const [config, message] of mistakes) {
    it(`names the mistake in ${JSON.stringify(config)}`, () =>
      assert.throws(
        () => parse(config),
        (error: Error) => pulumi.RunError.isInstance(error) && message.test(error.message),
      ));
  }
});
