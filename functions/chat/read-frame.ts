import { isRecord, tryParseJson } from "../../bedrock/json";
import { messageProblem, type MessageLimits } from "../protocol/limits";
import type { ClientFrame, ErrorFrame } from "./frames";

const ID = /^[\w.:-]{1,128}$/;

/** The frame that a client sent, with only the fields that it may set, or the error to answer it with. */
export function readFrame(body: string, limits: MessageLimits): ClientFrame | ErrorFrame {
  const frame = tryParseJson(body);
  if (!isRecord(frame)) return invalid("A frame must be a JSON object.");
  const { type, conversationId, message, timeZone } = frame;
  const requestId = isId(frame.requestId) ? frame.requestId : undefined;
  if (type === "ping") return { type };
  if (type !== "message" && type !== "end" && type !== "resume") {
    return invalid('`type` must be "message", "end", "resume" or "ping".', requestId);
  }
  if (!requestId) return invalid(idRule("requestId"));
  if (type === "resume") return { type, requestId };
  if (!isId(conversationId)) return invalid(idRule("conversationId"), requestId);
  if (type === "end") return { type, requestId, conversationId };

  if (typeof message !== "string") return invalid("`message` must be text.", requestId);
  const problem = messageProblem(message, limits);
  if (problem) return invalid(problem, requestId);
  if (timeZone === undefined || timeZone === null) return { type, requestId, conversationId, message };
  if (!isTimeZone(timeZone)) {
    return invalid('`timeZone` must be an IANA name, such as "Europe/Paris".', requestId);
  }
  return { type, requestId, conversationId, message, timeZone };
}

function invalid(message: string, requestId?: string): ErrorFrame {
  return { type: "error", requestId, code: "invalid_request", message };
}

function isId(value: unknown): value is string {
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
