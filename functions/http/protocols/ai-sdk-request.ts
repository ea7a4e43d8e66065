import { randomUUID } from "node:crypto";
import { isRecord } from "../../../bedrock/json";
import { digest } from "../../chat/table";
import { invalid } from "../refusal";
import { AiSdkEncoder, type Approval } from "./ai-sdk-chunks";
import { messagesOf, NOTHING_NEW, recordsIn, textOf, type Translation } from "./protocol";

type Fields = Record<string, unknown>;

const HEADERS = { "x-vercel-ai-ui-message-stream": "v1" };

/**
 * Reads what `DefaultChatTransport` sends. Only its last message counts.
 * It has no id for a request, so one is made from what is asked, and a repeat gets the same.
 */
export async function fromAiSdk(
  body: Fields,
  hasFailed: (requestId: string) => Promise<boolean>,
): Promise<Translation> {
  const { id: conversationId, trigger, timeZone } = body;
  if (typeof conversationId !== "string") throw invalid("`id` must be the chat's id, as text.");
  const last = messagesOf(body).at(-1) ?? {};
  const parts = recordsIn(last.parts);
  const lastStep = parts.slice(parts.findLastIndex(({ type }) => type === "step-start") + 1);
  const calls =
    last.role === "assistant" ? lastStep.filter(({ toolCallId }) => toolCallId !== undefined) : [];
  const approvals = calls.flatMap(approvalOf);
  const answers = [...approvals, ...calls.flatMap(resultOf)];
  if (last.role !== "user" && answers.length === 0) throw invalid(NOTHING_NEW);
  const asked =
    last.role === "user"
      ? { type: "message", message: textOf(parts), timeZone }
      : { type: "answer", answers };

  const usual = digest([conversationId, last.id, parts.length, asked]);
  const isNewTry = last.id === undefined || trigger === "regenerate-message" || (await hasFailed(usual));
  const requestId = isNewTry ? randomUUID() : usual;
  const encoder = new AiSdkEncoder(requestId, approvals);
  return {
    frame: { ...asked, requestId, conversationId, stream: true },
    encode: encoder.encode.bind(encoder),
    headers: HEADERS,
  };
}

function approvalOf({ state, toolCallId, approval }: Fields): (Approval & { reason: unknown })[] {
  if (state !== "approval-responded") return [];
  const { approved, reason } = isRecord(approval) ? approval : ({} as Fields);
  if (typeof approved !== "boolean") throw invalid("An approval's `approved` must be true or false.");
  return [{ id: String(toolCallId), approved, reason }];
}

function resultOf({ state, toolCallId: id, output = null, errorText }: Fields): Fields[] {
  if (state === "output-available") return [{ id, result: output }];
  return state === "output-error" ? [{ id, approved: false, reason: errorText }] : [];
}
