const inference = { temperature: 0.2, topP: 0.9, topK: 40, maxTokens: 900, stopSequences: ["END"] };
const model = "us.amazon.nova-pro-v1:0";

const EVERY_KEY = {
  runtime: "converse",
  model,
  stages: {
    preProcessing: { enabled: true, inference, model },
    orchestration: { inference, model },
    postProcessing: { enabled: true, inference, model, constrained: true, retry: true },
  },
  newsSource: "newsapi",
  newsApiKey: "not-a-real-key",
  allowedHosts: ["*.europa.eu"],
  alias: { name: "stable", version: 3 },
  guardrail: {
    strength: "LOW",
    deniedTopics: { Law: "Legal advice" },
    blockedWords: ["x"],
    blockedMessage: "No.",
  },
  monitoring: {
    fallbackPercent: 2,
    failedTurns: 3,
    tokensPerHour: 9,
    alarmActions: ["arn:aws:sns:::alarms"],
  },
  auth: {
    issuer: "https://id.example.com",
    audience: ["news"],
    claims: ["plan"],
    jwksUri: "https://id.example.com/keys",
  },
  logText: true,
};

/** What the news agent makes of no config, of the short forms, and of every key. */
export function readConfigs(parse: (values: Record<string, string>) => { newsApiKey?: unknown }) {
  const asText = ([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)];
  return [{}, { alias: true, guardrail: true, monitoring: false, auth: "iam" }, EVERY_KEY].map((config) => {
    const { newsApiKey, ...rest } = parse(Object.fromEntries(Object.entries(config).map(asText)));
    return JSON.parse(JSON.stringify({ ...rest, hasKey: newsApiKey !== undefined }));
  });
}
