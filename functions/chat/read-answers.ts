import { isRecord } from "../../bedrock/json";
import type { MessageLimits } from "../protocol/limits";
import type { Answer } from "../protocol/turn";

const SHAPE = "`{ id, approved, reason? }` or `{ id, result }`";

/** An `answer` frame's answers, or what is wrong with them. Whether they fit the pause is the turn's to say. */
export function readAnswers(given: unknown, limits: MessageLimits): Answer[] | string {
  if (!Array.isArray(given) || given.length === 0) return `\`answers\` must be a list of ${SHAPE}.`;
  const answers: Answer[] = [];
  for (const [index, each] of given.entries()) {
    const answer = readAnswer(each, limits);
    if (typeof answer === "string") return `\`answers[${index}]\` ${answer}.`;
    answers.push(answer);
  }
  return answers;
}

function readAnswer(answer: unknown, { messageBytes }: MessageLimits): Answer | string {
  if (!isRecord(answer) || "result" in answer === "approved" in answer) return `must be either ${SHAPE}`;
  const { id, approved, reason, result } = answer;
  if (typeof id !== "string") return "needs the `id` of a call in the `paused` frame";
  if ("result" in answer) return { id, result };
  if (typeof approved !== "boolean") return "must have `approved` true or false";
  if (reason === undefined || reason === null) return { id, approved };
  const fits = typeof reason === "string" && Buffer.byteLength(reason) <= messageBytes;
  return fits
    ? { id, approved, reason }
    : `must have a \`reason\` that is text of ${messageBytes} bytes at most`;
}
