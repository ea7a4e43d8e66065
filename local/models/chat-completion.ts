import { randomUUID } from "node:crypto";
import * as z from "zod";
import type { ContentBlock, ConverseResponse } from "../../bedrock/converse";
import { tryParseJson } from "../../bedrock/json";
import { firstStop, settledLength } from "./stop-sequences";

const messageSchema = z.object({
  content: z.string().nullish(),
  tool_calls: z
    .array(
      z.object({
        index: z.int().nullish(),
        id: z.string().nullish(),
        function: z.object({ name: z.string().nullish(), arguments: z.string().nullish() }).nullish(),
      }),
    )
    .nullish(),
});

/** A whole completion has `message`, and each chunk of a streamed one has `delta`. */
const partSchema = z.object({
  choices: z.array(
    z.object({
      finish_reason: z.string().nullish(),
      message: messageSchema.nullish(),
      delta: messageSchema.nullish(),
    }),
  ),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish(),
});

const STOP_REASONS = new Map([
  ["length", "max_tokens"],
  ["content_filter", "content_filtered"],
]);

/** A completion, put together from its parts. It applies the stop sequences itself, since a server may not. */
export class Completion {
  /** False for a stream that was cut. */
  isWhole = false;
  private text = "";
  private sent = 0;
  private finish = "";
  private usage = { inputTokens: 0, outputTokens: 0 };
  private readonly calls: { index?: number | null; toolUseId: string; name: string; json: string }[] = [];

  constructor(
    private readonly stops: readonly string[] = [],
    private readonly onText?: (text: string) => void,
  ) {}

  /** False if the text is no part of a completion. */
  add(json: string): boolean {
    const part = partSchema.safeParse(tryParseJson(json)).data;
    if (!part) return false;
    const { usage, choices } = part;
    const { message, delta, finish_reason } = choices[0] ?? {};
    if (usage) this.usage = { inputTokens: usage.prompt_tokens, outputTokens: usage.completion_tokens };
    if (finish_reason) this.finish = finish_reason;
    this.isWhole ||= Boolean(message ?? finish_reason);
    const { content, tool_calls } = message ?? delta ?? {};
    for (const { index, id, function: given } of tool_calls ?? []) {
      // A call opens with its name. Some servers give every call the same index.
      if (given?.name) this.calls.push({ index, toolUseId: id || randomUUID(), name: given.name, json: "" });
      const call = this.calls.findLast((each) => each.index === (index ?? each.index));
      if (call) call.json += given?.arguments ?? "";
    }
    this.text += content ?? "";
    this.sendUpTo(settledLength(this.text, this.stops));
    return true;
  }

  response(): ConverseResponse {
    const stop = firstStop(this.text, this.stops);
    const isStopped = stop < Infinity;
    this.sendUpTo(Math.min(stop, this.text.length));
    const text = this.text.slice(0, stop);
    const calls = (isStopped ? [] : this.calls).map(({ toolUseId, name, json }) => ({
      toolUse: { toolUseId, name, input: tryParseJson(json || "{}") },
    }));
    const content: ContentBlock[] = calls.filter(({ toolUse }) => toolUse.input !== undefined);
    const ending =
      content.length < calls.length ? "malformed_tool_use" : calls.length ? "tool_use" : "end_turn";
    if (text || content.length === 0) content.unshift({ text });
    return {
      output: { message: { role: "assistant", content } },
      stopReason: isStopped ? "stop_sequence" : (STOP_REASONS.get(this.finish) ?? ending),
      usage: this.usage,
    };
  }

  private sendUpTo(end: number): void {
    if (end <= this.sent) return;
    this.onText?.(this.text.slice(this.sent, end));
    this.sent = end;
  }
}
