import type { Citations } from "../../../bedrock/parser-wire";
import type { AnswerPart } from "../../parser/callbacks";

export function toCitations(parts: AnswerPart[]): Citations {
  return {
    generatedResponseParts: parts.map(({ text, sources }) => ({
      text,
      references: sources.map((sourceId) => ({ sourceId })),
    })),
  };
}
