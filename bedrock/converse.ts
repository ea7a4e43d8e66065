/** The part of the Converse API that the loop uses. Every model adapter speaks it. */
export interface ConverseRequest {
  modelId: string;
  system?: { text: string }[];
  messages: Message[];
  inferenceConfig: { maxTokens: number; temperature?: number; topP?: number; stopSequences?: string[] };
  toolConfig?: { tools: { toolSpec: ToolSpec }[] };
  additionalModelRequestFields?: Record<string, unknown>;
  outputConfig?: {
    textFormat: { type: "json_schema"; structure: { jsonSchema: { name: string; schema: string } } };
  };
  /** For filtering invocation logs; the model never sees it. The loop sets `stage`. */
  requestMetadata?: Record<string, string>;
}

export interface ConverseResponse {
  output: { message: Message };
  /** Such as `end_turn`, `tool_use`, `max_tokens`, `stop_sequence` or `content_filtered`. */
  stopReason: string;
  /** `inputTokens` leaves out those that were read from the cache or written to it. */
  usage: {
    inputTokens: number;
    outputTokens: number;
    cacheReadInputTokens?: number;
    cacheWriteInputTokens?: number;
  };
}

export interface Message {
  role: "user" | "assistant";
  content: ContentBlock[];
}

/** Exactly one member is set. */
export interface ContentBlock {
  text?: string;
  toolUse?: { toolUseId: string; name: string; input: unknown };
  toolResult?: { toolUseId: string; content: { text: string }[]; status?: "success" | "error" };
  reasoningContent?: unknown;
}

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: { json: Record<string, unknown> };
}

/**
 * Anything that answers a Converse request. It fails with an error named as the service's are.
 * One that can stream gives `onText` each piece of its text as it is written, and never its reasoning blocks.
 */
export type Model = (
  request: ConverseRequest,
  signal?: AbortSignal,
  onText?: (text: string) => void,
) => Promise<ConverseResponse>;

export function textMessage(role: Message["role"], text: string): Message {
  return { role, content: [{ text }] };
}

export function textOf(content: readonly ContentBlock[]): string {
  return content.flatMap((block) => block.text ?? []).join("\n");
}
