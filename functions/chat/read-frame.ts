import { isRecord, tryParseJson } from "../../bedrock/json";
import { messageProblem, type MessageLimits } from "../protocol/limits";
import type { ClientFrame, ErrorFrame } from "./frames";
import { readAnswers } from "./read-answers";

const ID = /^[\w.:-]{1,128}$/;
const TYPES = ["message", "answer", "end", "resume", "cancel", "ping"] as const;

export const MAX_NESTING = 64;

/** The frame that a client sent, with only the fields that it may set, or the error to answer it with. */
export function readFrame(body: string, limits: MessageLimits): ClientFrame | ErrorFrame {
  return frameFrom(tryParseJson(body), limits);
}

/** As `readFrame`, for JSON that is already parsed. */
export function frameFrom(frame: unknown, limits: MessageLimits): ClientFrame | ErrorFrame {
  if (!isRecord(frame)) return invalid("A frame must be a JSON object.");
  const { conversationId, message, timeZone, stream } = frame;
  const type = TYPES.find((each) => each === frame.type);
  const requestId = isId(frame.requestId) ? frame.requestId : undefined;
  if (nestsTooDeep(frame)) return invalid(`A frame may nest ${MAX_NESTING} levels deep at most.`, requestId);
  if (!type) return invalid(`\`type\` must be one of: ${TYPES.join(", ")}.`, requestId);
  if (type === "ping") return { type };
  if (!requestId) return invalid(idRule("requestId"));
  if (type === "resume" || type === "cancel") return { type, requestId };
  if (!isId(conversationId)) return invalid(idRule("conversationId"), requestId);
  if (type === "end") return { type, requestId, conversationId };

  if (typeof (stream ?? false) !== "boolean") return invalid("`stream` must be true or false.", requestId);
  const request = { requestId, conversationId, ...(stream === true && { stream }) };
  if (type === "answer") {
    const answers = readAnswers(frame.answers, limits);
    return typeof answers === "string" ? invalid(answers, requestId) : { type, ...request, answers };
  }

  if (typeof message !== "string") return invalid("`message` must be text.", requestId);
  const problem = messageProblem(message, limits);
  if (problem) return invalid(problem, requestId);
  if (timeZone === undefined || timeZone === null) return { type, ...request, message };
  if (!isTimeZone(timeZone)) {
    return invalid('`timeZone` must be an IANA name, such as "Europe/Paris".', requestId);
  }
  return { type, ...request, message, timeZone };
}

export function nestsTooDeep(value: unknown, room = MAX_NESTING): boolean {
  if (typeof value !== "object" || value === null) return false;
  return room === 0 || Object.values(value).some((member) => nestsTooDeep(member, room - 1));
}

function invalid(message: string, requestId?: string): ErrorFrame {
  return { type: "error", requestId, code: "invalid_request", message };
}

export function isId(value: unknown): value is string {
  return typeof value === "string" && ID.test(value);
}

function idRule(field: string): string {
  return `\`${field}\` must be text of 1 to 128 letters, digits or "_.:-", such as a UUID.`;
}

function isTimeZone(value: unknown): value is string {
  try {
    return typeof value === "string" && Boolean(new Intl.DateTimeFormat("en", { timeZone: value }));
  } catch {
    return false;
  }
}
