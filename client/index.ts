export type {
  ChatErrorCode,
  ClientFrame,
  PausedFrame,
  Progress,
  ReplyFrame,
  ServerFrame,
} from "../functions/chat/frames";
export type { Answer, Citation, Outcome, PausedCall } from "../functions/protocol/turn";
export { ChatClient, type ChatClientOptions, type RequestOptions } from "./chat-client";
export { ChatError } from "./chat-error";
export type { PartialReply } from "./draft";
export { presignUrl, type AwsCredentials } from "./presign";
