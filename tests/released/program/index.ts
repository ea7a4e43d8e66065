// Written against the release, with every argument. It must compile and run unchanged, so only ever add to it.
import * as pulumi from "@pulumi/pulumi";
import type * as stages from "bedrock-stages";
import { ChatApi, ExistingAgent, fromModule, StagedAgent, tool } from "bedrock-stages";

export type Reply = { message: string; books: string[] };

const functionArn = pulumi.output("arn:aws:lambda:us-east-1:000000000000:function:existing");
const roleArn = "arn:aws:iam::000000000000:role/existing";
const base = {
  model: "us.amazon.nova-lite-v1:0",
  instruction: "You answer questions about a library's books, and nothing else.",
};

const schema: stages.SchemaFunction<import("zod").ZodType<Reply>> = (z) =>
  z.object({ message: z.string(), books: z.array(z.string()) });
const contract: stages.ContractArgs<Reply> = {
  schema,
  fallback: (message, { outcome }) => ({ message: outcome === "refused" ? "No." : message, books: [] }),
  refusalText: "Only books, please.",
  review: async (reply, { caller, toolResults, citations, count }) => {
    const titles: (string | undefined)[] = toolResults.map((each) => each.arguments.title);
    count("Seen", titles.length + citations.length + (caller?.id.length ?? 0));
    return reply;
  },
  text: ({ message }) => message,
};
const monitoring: stages.MonitoringArgs = {
  fallbackPercent: 2,
  failedTurns: pulumi.output(3),
  tokensPerHour: 1000,
  alarmActions: ["arn:aws:sns:us-east-1:000000000000:alarms"],
};
const turn: stages.TurnArgs<Reply> = {
  contract,
  attributes: ({ caller }) => ({ reader: caller.id }),
  limits: {
    messageCharacters: 500,
    messageBytes: 2000,
    steps: 5,
    reprompts: 2,
    seconds: 60,
    modelOutputBytes: 100_000,
    jsonDepth: 10,
    replyBytes: 20_000,
  },
  logText: true,
  monitoring,
};

const permission: stages.Permission = {
  actions: ["s3:GetObject"],
  resources: [pulumi.output("arn:aws:s3:::books/*")],
  conditions: { StringEquals: { "aws:ResourceTag/team": "library" } },
};
const vpc: stages.VpcArgs = { subnetIds: ["subnet-1"], securityGroupIds: ["sg-1"] };
const kept: stages.SecretArg = { arn: "arn:aws:secretsmanager:us-east-1:000000000000:secret:kept" };
const findBook: stages.Tool = tool({
  description: "Find a book",
  parameters: (z) =>
    z.object({
      title: z.string(),
      year: z.int().optional(),
      formats: z.array(z.enum(["print", "audio"])),
      lent: z.boolean(),
    }),
  environment: { SHELF: "main" },
  secrets: { token: pulumi.secret("not-a-real-token"), kept },
  permissions: [permission],
  timeoutSeconds: 10,
  memoryMb: 256,
  vpc,
  handler: ({ title }, { caller, conversationId, env, secrets, attributes, signal }) => [
    title.trim(),
    caller.claims.plan,
    conversationId,
    env.SHELF,
    secrets.token.length,
    attributes.reader,
    signal.aborted,
  ],
});
const handler: stages.Callback<() => string> = fromModule("./hours", "openingHours");
const openingHours: stages.ToolArgs = { description: "Tell the opening hours", handler };

const inference: stages.InferenceArgs = {
  temperature: 0.2,
  topP: 0.9,
  topK: 50,
  maxTokens: 900,
  stopSequences: ["</answer>"],
};
const template: stages.PromptTemplate = {
  system: "Summarise the conversation. $past_conversation_summary$",
  messages: [{ role: "user", text: "$conversation$" }],
};
const preProcessing: stages.PreProcessingArgs = {
  enabled: true,
  guidance: pulumi.output("Questions about fines are category D."),
  parser: (output, { builtIn }) => (output.text === "" ? { valid: true, rationale: output.raw } : builtIn()),
};
const orchestration: stages.StageArgs<"orchestration"> = {
  inference,
  parser: async (output, { builtIn }) =>
    output.stopReason === "max_tokens" ? { type: "reprompt", message: "Be brief." } : builtIn(output),
};

const alias: stages.AliasArgs = { name: "stable", version: 3 };
const guardrail: stages.GuardrailArgs = {
  strength: "HIGH",
  deniedTopics: { Law: "Legal advice" },
  blockedWords: ["overdue"],
  blockedMessage: "Not that.",
};
const catalogue: stages.KnowledgeBaseArgs = { id: "KB12345678", description: "The catalogue" };
const memory: stages.MemoryArgs = { days: 10, maxRecentSessions: 5 };
const existingGuardrail: stages.ExistingGuardrail = { id: "abcdefghij12", version: "2" };
const parser: stages.ExistingParser = { functionArn, stages: ["orchestration"] };
const listFines: stages.ExistingFunction = {
  description: "List fines",
  parameters: { year: { type: "integer", description: "Which year", required: true } },
};
const operation = {
  operationId: "listLoans",
  description: "List loans",
  responses: { 200: { description: "Loans" } },
};
const loans: stages.ExistingActionGroup = {
  functionArn,
  description: "Loans",
  openApi: {
    openapi: "3.0.0",
    info: { title: "Loans", version: "1" },
    paths: { "/loans": { get: operation } },
  },
};

function everything(runtime: stages.Runtime) {
  const onConverse = runtime === "converse";
  const model = "us.anthropic.claude-haiku-4-5-20251001-v1:0";
  const postProcessing: stages.PostProcessingArgs = onConverse
    ? { enabled: true, model, constrained: true, retry: true }
    : { parser: "bedrock" };
  const all: stages.StagesArgs = {
    preProcessing,
    orchestration,
    knowledgeBase: { guidance: "Be brief." },
    postProcessing,
    memory: { template },
  };
  const args: stages.StagedAgentArgs<Reply> = {
    ...base,
    ...turn,
    runtime,
    agentName: `library-${runtime}`,
    description: "Made of new parts",
    tools: { findBook, openingHours: tool(openingHours) },
    stages: all,
    alias,
    guardrail,
    knowledgeBases: { catalogue },
    memory,
    ...(onConverse
      ? { historyDays: 7, limits: { toolsAtOnce: 2, historyTurns: 9, historyBytes: 50_000 } }
      : { codeInterpreter: true, idleSessionSeconds: 600 }),
  };
  new StagedAgent(`${runtime}-draft`, { ...base, runtime });
  new StagedAgent(`${runtime}-published`, { ...base, runtime, alias: {} });
  new StagedAgent(`${runtime}-callback`, { ...base, runtime, stages: { orchestration } });
  const actionGroups = { loans, fines: { functionArn, functions: { listFines } } };
  new StagedAgent(`${runtime}-reused`, {
    ...base,
    runtime,
    roleArn,
    guardrail: existingGuardrail,
    parser,
    actionGroups,
  });
  return new StagedAgent(runtime, args, { protect: false });
}

everything("converse");
const agent = everything("classic");

const adopt: stages.AdoptArgs = {
  agentId: "ADOPTED123",
  aliasId: "ALIAS12345",
  actionGroups: { loans: "GROUP12345" },
  knowledgeBases: { catalogue: "KB12345678" },
};
new StagedAgent("adopted", {
  ...base,
  agentName: "library",
  roleArn,
  alias: { name: "live" },
  actionGroups: { loans },
  knowledgeBases: { catalogue },
  adopt,
});

const elsewhere: stages.ExistingAgentArgs<Reply> = {
  ...turn,
  agentId: "AGENT12345",
  agentAliasId: "ALIAS12345",
  memory: true,
};
const existing: stages.Agent<stages.ReplyOf<typeof agent>> = new ExistingAgent("existing", elsewhere);

const front: stages.ChatApiArgs = {
  agent: existing,
  auth: {
    issuer: "https://id.example.com",
    audience: ["library"],
    claims: ["plan"],
    jwksUri: "https://id.example.com/keys",
  },
  limits: { callerAtOnce: 2, callerPerMinute: 5000, callerPerDay: 6000, stackPerDay: 7000 },
  keepReplyHours: 2,
  accessLogs: true,
  reservedConcurrency: 5,
};
new ChatApi("jwt", front);
const chat = new ChatApi("iam", { agent, auth: "iam" });

const parts: [stages.TurnFunction, stages.ParserFunction?, stages.ToolFunction?, stages.StageOverride?] = [
  agent.turn,
  agent.parser,
  agent.tools.findBook,
  agent.stages.orchestration,
];

export const outputs: (pulumi.Input<string | number> | undefined)[] = [
  chat.url,
  chat.connectArn,
  agent.runtime,
  agent.limits.seconds,
  agent.turnFunctionArn,
  agent.version,
  agent.agentId,
  agent.agentAliasId,
  parts[0].function.arn,
  parts[1]?.arn,
  parts[2]?.definition.name,
  parts[3]?.configuration.promptType,
];
