import * as pulumi from "@pulumi/pulumi";
import * as z from "zod";
import { tryParseJson } from "./json";

function keys<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape).join(", ");
  return z.strictObject(shape, {
    error: ({ code }) =>
      code === "unrecognized_keys" ? `no such key. Use one of: ${known}` : `expected keys from: ${known}`,
  });
}

/** Pulumi hands over each key's value as text, and `pulumi config set --path` stores 0.2 as text too. */
function decoded<Schema extends z.ZodType>(schema: Schema) {
  return z.preprocess(
    (value) => (typeof value === "string" ? (tryParseJson(value) ?? value) : value),
    schema,
  );
}

/** `true` takes the defaults, and `false` leaves the feature out. */
function feature<Shape extends z.ZodRawShape>(shape: Shape) {
  const switched = (value: unknown) => (value === true ? {} : value === false ? undefined : value);
  return decoded(z.preprocess(switched, keys(shape).optional())).optional();
}

const name = z.string().trim().min(1);
const flag = decoded(z.boolean("expected true or false")).optional();
const number = decoded(z.number()).optional();
const positive = decoded(z.number().positive()).optional();
const whole = decoded(z.int()).optional();

/** Only types are checked here. Ranges and stop sequences are for the policy pack to judge. */
const inference = keys({
  temperature: number,
  topP: number,
  topK: whole,
  maxTokens: whole,
  stopSequences: z.array(z.string()).optional(),
}).optional();

const host = name
  .toLowerCase()
  .regex(/^(\*\.)?[a-z\d-]+(\.[a-z\d-]+)+$/, "expected a host, such as europa.eu or *.europa.eu");

const jwt = keys({
  issuer: z.url({ protocol: /^https$/, error: "expected an https:// URL" }),
  audience: z.union([name, z.array(name).min(1)], "expected your app's client id, or a list of them"),
  claims: z.array(name).optional(),
  jwksUri: name.optional(),
});

const schema = keys({
  runtime: z.enum(["classic", "converse"]).default("classic"),
  model: name.default("us.amazon.nova-lite-v1:0"),
  stages: decoded(
    keys({
      preProcessing: keys({ enabled: flag, inference, model: name.optional() }).optional(),
      orchestration: keys({ inference, model: name.optional() }).optional(),
      postProcessing: keys({
        enabled: flag,
        inference,
        model: name.optional(),
        constrained: flag,
        retry: flag,
      }).optional(),
    }),
  ).default({}),
  newsSource: z.enum(["gdelt", "newsapi"]).default("gdelt"),
  newsApiKey: z.string().optional(),
  allowedHosts: decoded(z.array(host)).default([]),
  alias: feature({ name: name.optional(), version: decoded(z.int().positive()).optional() }),
  guardrail: feature({
    strength: z.enum(["LOW", "MEDIUM", "HIGH"]).optional(),
    deniedTopics: z.record(z.string(), name).optional(),
    blockedWords: z.array(name).optional(),
    blockedMessage: name.optional(),
  }),
  monitoring: feature({
    fallbackPercent: positive,
    failedTurns: positive,
    tokensPerHour: positive,
    alarmActions: z.array(name.startsWith("arn:")).optional(),
  }),
  auth: decoded(z.preprocess((value) => (value === "iam" ? undefined : value), jwt.optional())).optional(),
  logText: flag,
}).refine(({ newsSource, newsApiKey }) => newsSource !== "newsapi" || newsApiKey, {
  path: ["newsApiKey"],
  error: "newsSource is newsapi, which needs a key. Run: pulumi config set --secret newsApiKey",
});

export type NewsConfig = Omit<z.infer<typeof schema>, "newsApiKey"> & { newsApiKey?: pulumi.Output<string> };

/** The stack's config. Every key of the project's namespace is read, so that a misspelt one is refused. */
export function readNewsConfig(): NewsConfig {
  const namespace = `${pulumi.getProject()}:`;
  const own = Object.entries(pulumi.runtime.allConfig()).filter(([key]) => key.startsWith(namespace));
  return parseNewsConfig(Object.fromEntries(own.map(([key, value]) => [key.slice(namespace.length), value])));
}

export function parseNewsConfig(values: Record<string, string>): NewsConfig {
  const { data, error } = schema.safeParse(values);
  if (error) {
    const lines = [`The config in Pulumi.${pulumi.getStack()}.yaml:`, ...error.issues.flatMap(problemsOf)];
    // Pulumi prints a RunError's message, and no stack.
    throw new pulumi.RunError(lines.join("\n  - "));
  }
  const { newsApiKey, ...config } = data;
  return { ...config, newsApiKey: newsApiKey === undefined ? undefined : pulumi.secret(newsApiKey) };
}

function problemsOf(issue: z.core.$ZodIssue): string[] {
  const paths =
    issue.code === "unrecognized_keys" ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
  return paths.map((path) => `${z.core.toDotPath(path)}: ${issue.message.replace(/^Invalid \w+: /, "")}`);
}
