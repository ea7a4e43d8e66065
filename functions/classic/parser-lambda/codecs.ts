import { isRecord } from "../../../bedrock/json";
import type { ParserResponse } from "../../../bedrock/parser-wire";
import type { StageKey } from "../../../bedrock/stages";
import type { Parsed } from "../../parser/callbacks";
import { toCitations } from "./citations";
import type { Version } from "./event";
import { resolved, stepToWire } from "./steps";

/** What a stage's result must look like, and how Bedrock is told it. */
interface Codec<Result> {
  /** Whether a callback, which may be plain JavaScript, returned a result. */
  accepts: (result: unknown) => boolean;
  /** Describes a result, for the author of a callback that returned something else. */
  expected: string;
  /** Applies Bedrock's own rules to what the built-in parser read. */
  resolve?: (result: Result) => Result;
  toWire: (result: Result, version?: Version) => Partial<ParserResponse>;
}

export const CODECS: { [Key in StageKey]: Codec<Parsed[Key]> } = {
  preProcessing: {
    accepts: (result) => isRecord(result) && typeof result.valid === "boolean",
    expected: "{ valid: boolean, rationale? }",
    toWire: ({ valid, rationale = "" }) => ({
      preProcessingParsedResponse: { isValidInput: valid, rationale },
    }),
  },
  orchestration: {
    accepts: (step) =>
      isRecord(step) &&
      ((step.type === "answer" && typeof step.text === "string") ||
        (step.type === "ask" && typeof step.question === "string") ||
        (step.type === "call" && Array.isArray(step.calls) && step.calls.length > 0) ||
        (step.type === "reprompt" && typeof step.message === "string")),
    expected:
      '{ type: "answer", text }, { type: "ask", question }, { type: "call", calls } with at least one call, ' +
      'or { type: "reprompt", message }',
    resolve: resolved,
    toWire: stepToWire,
  },
  knowledgeBase: {
    accepts: (parts) =>
      Array.isArray(parts) &&
      parts.every((part) => isRecord(part) && typeof part.text === "string" && Array.isArray(part.sources)),
    expected: "a list of { text, sources }",
    toWire: (parts) => ({
      knowledgeBaseResponseGenerationParsedResponse: { generatedResponse: toCitations(parts) },
    }),
  },
  postProcessing: {
    accepts: (text) => typeof text === "string",
    expected: "the response as a string",
    toWire: (responseText) => ({ postProcessingParsedResponse: { responseText } }),
  },
  memory: {
    accepts: (topics) =>
      Array.isArray(topics) &&
      topics.every(
        (one) => isRecord(one) && typeof one.topic === "string" && typeof one.summary === "string",
      ),
    expected: "a list of { topic, summary }",
    toWire: (topicwiseSummaries) => ({ memorySummarizationParsedResponse: { topicwiseSummaries } }),
  },
};
