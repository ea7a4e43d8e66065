import { isRecord } from "../../../bedrock/json";
import type { ParserResponse } from "../../../bedrock/parser-wire";
import { STAGE_KEYS, type StageKey, STAGES } from "../../../bedrock/stages";

/** The form of response that an event asks for. */
export type Version = ParserResponse["messageVersion"];

/** The input is not an event that Bedrock sends a parser. */
export class ParserEventError extends Error {
  override readonly name = "ParserEventError";
}

export function readEvent(event: unknown): { stage: StageKey; raw: string; version?: Version } {
  if (!isRecord(event)) {
    throw new ParserEventError("A parser event is one object, with promptType and invokeModelRawResponse.");
  }
  const { messageVersion, promptType, invokeModelRawResponse: raw } = event;
  const stage = STAGE_KEYS.find((key) => STAGES[key] === promptType);
  if (!stage) {
    const found =
      typeof promptType === "string" ? JSON.stringify(promptType.slice(0, 100)) : "missing or not text";
    throw new ParserEventError(
      `promptType is ${found}. It must be one of ${Object.values(STAGES).join(", ")}.`,
    );
  }
  if (typeof raw !== "string") {
    throw new ParserEventError(
      "invokeModelRawResponse must be a string: the model's text, or its response as JSON text.",
    );
  }
  return { stage, raw, version: (["1.0", "2.0"] as const).find((one) => one === messageVersion) };
}
