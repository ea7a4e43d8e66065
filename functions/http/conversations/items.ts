import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import type { ReplyFrame } from "../../chat/frames";
import { keyOf } from "../../chat/table";

/** The table's lists. Each key is made from the verified caller, so no id leads to another caller's items. */
export const LISTS = {
  /** A `Summary` for each conversation, under its id. */
  summaries: (callerId: string) => keyOf("summaries", callerId),
  /** An empty item for each conversation, under its id, for as long as there may be something to erase. */
  ids: (callerId: string) => keyOf("ids", callerId),
  /** An `Entry` for each request that was admitted, oldest first. */
  entries: (callerId: string, conversationId: string) => keyOf("entries", callerId, conversationId),
};

export interface Summary {
  title: string;
  /** `TIME ID`, which sorts by time and is never the same for two. */
  updated: string;
}

export interface Feedback {
  rating: "up" | "down";
  comment?: string;
}

export interface Entry {
  requestId: string;
  at: string;
  /** An answer to a pause has the message that led to it. */
  message?: string;
  /** Unset when the request failed, paused or ended the conversation. */
  sent?: Uint8Array;
  feedback?: Feedback;
}

type Sent = Pick<ReplyFrame, "reply" | "text" | "outcome">;

/** An item holds 400 KB. A reply repeats its text, and Brotli looks back far enough to keep that once. */
export function pack({ reply, text, outcome }: Sent): Uint8Array {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 5 };
  return brotliCompressSync(JSON.stringify({ reply, text, outcome }), { params });
}

export function unpack(sent: Uint8Array): Sent {
  return JSON.parse(brotliDecompressSync(sent).toString()) as Sent;
}
