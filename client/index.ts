export type { ChatErrorCode, ClientFrame, Progress, ReplyFrame, ServerFrame } from "../functions/chat/frames";
export type { Citation, Outcome } from "../functions/protocol/turn";
export { ChatClient, type ChatClientOptions, type RequestOptions } from "./chat-client";
export { ChatError } from "./chat-error";
export { presignUrl, type AwsCredentials } from "./presign";
