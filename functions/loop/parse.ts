import * as z from "zod";
import type { PromptConfiguration } from "../../bedrock/prompt-configuration";
import type { ParserEvent, ParserResponse } from "../../bedrock/parser-wire";
import { parseEvent } from "../classic/parser-lambda/handler";
import { DependencyFailed, ValidationFailed } from "./errors";
import { callLambda } from "./lambda";
import type { Run } from "./run";

/** Parsers that others wrote, in Python above all, send null for what they leave out. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((value) => value ?? undefined);

const text = z.string();

const citations = z.object({
  generatedResponseParts: z.array(z.object({ text, references: z.array(z.object({ sourceId: text })) })),
});

const argument = z.object({
  value: z.unknown().transform((value) => (typeof value === "string" ? value : JSON.stringify(value))),
});

const invocation = z.object({
  actionGroupName: text,
  functionName: optional(text),
  verb: optional(text),
  apiName: optional(text),
  actionGroupInput: z.record(text, argument).default({}),
  id: optional(text),
});

const lookup = z.object({ knowledgeBaseId: text, searchQuery: argument, id: optional(text) });

const orchestration = z.object({
  rationale: optional(text),
  parsingErrorDetails: optional(z.object({ repromptResponse: text })),
  responseDetails: optional(
    z.object({
      invocationType: z.enum(["FINISH", "ASK_USER", "ACTION_GROUP", "KNOWLEDGE_BASE"]),
      agentFinalResponse: optional(z.object({ responseText: text, citations: optional(citations) })),
      agentAskUser: optional(z.object({ responseText: text })),
      actionGroupInvocation: optional(invocation),
      actionGroupInvocations: optional(z.array(invocation)),
      agentKnowledgeBase: optional(lookup),
      agentKnowledgeBases: optional(z.array(lookup)),
    }),
  ),
});

export type ParsedMember = Exclude<keyof ParserResponse, "messageVersion" | "promptType">;
export type Parsed<Member extends ParsedMember> = NonNullable<ParserResponse[Member]>;

const SCHEMAS: { [Member in ParsedMember]: z.ZodType<Parsed<Member>> } = {
  preProcessingParsedResponse: z.object({
    isValidInput: z.boolean(),
    rationale: text.nullish().transform((value) => value ?? ""),
  }),
  orchestrationParsedResponse: orchestration,
  knowledgeBaseResponseGenerationParsedResponse: z.object({ generatedResponse: citations }),
  postProcessingParsedResponse: z.object({ responseText: text, citations: optional(citations) }),
  memorySummarizationParsedResponse: z.object({
    topicwiseSummaries: z.array(z.object({ topic: text, summary: text })),
  }),
};

/** Runs a stage's parser: the agent's parser Lambda if the stage asks for it, or else the built-in one. */
export async function parse<Member extends ParsedMember>(
  run: Run,
  { promptType, parserMode }: PromptConfiguration,
  member: Member,
  invokeModelRawResponse: string,
): Promise<Parsed<Member>> {
  const event: ParserEvent = {
    messageVersion: "1.0",
    agent: run.agent,
    promptType,
    overrideType: "OUTPUT_PARSER",
    invokeModelRawResponse,
  };
  const response = parserMode === "OVERRIDDEN" ? await callParser(run, event) : parseEvent(event);
  const parsed = SCHEMAS[member].safeParse(
    (response as Partial<ParserResponse> | undefined | null)?.[member],
  );
  if (parsed.success) return parsed.data;
  const field = [member, ...(parsed.error.issues[0]?.path ?? [])].join(".");
  throw new DependencyFailed(`The ${promptType} parser's response has no valid ${field}.`);
}

function callParser(run: Run, event: ParserEvent): Promise<unknown> {
  const { overrideLambda } = run.definition.promptOverrideConfiguration;
  if (overrideLambda) return callLambda(run, `The ${event.promptType} parser`, overrideLambda, event);
  throw new ValidationFailed(`${event.promptType} has an OVERRIDDEN parser, and there is no overrideLambda.`);
}
