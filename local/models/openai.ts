import { randomUUID } from "node:crypto";
import * as z from "zod";
import {
  systemOf,
  textOf,
  type ContentBlock,
  type ConverseRequest,
  type ConverseResponse,
  type Message,
  type Model,
} from "../../bedrock/converse";
import { tryParseJson } from "../../bedrock/json";
import { CannotRunError, messageOf } from "../errors";
import { ServiceError } from "../services/errors";

export interface ChatServer {
  /** The address that `/chat/completions` is added to. */
  baseUrl: URL;
  apiKey?: string;
  model: string;
  /** What to do when the server cannot be used. */
  advice: string;
}

const choiceSchema = z.object({
  finish_reason: z.string().nullish(),
  message: z.object({
    content: z.string().nullish(),
    tool_calls: z
      .array(
        z.object({
          id: z.string().nullish(),
          function: z.object({ name: z.string(), arguments: z.string() }),
        }),
      )
      .nullish(),
  }),
});

const completionSchema = z.object({
  choices: z.tuple([choiceSchema], z.unknown()),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish(),
});

const STOP_REASONS = new Map([
  ["length", "max_tokens"],
  ["content_filter", "content_filtered"],
]);

/** A model behind OpenAI's chat-completions protocol, which Ollama speaks too. */
export function chatCompletionsModel({ baseUrl, apiKey, model, advice }: ChatServer): Model {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/?$/, "/chat/completions");
  const headers = {
    "content-type": "application/json",
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
  const unusable = (cause: string) => {
    const told = apiKey ? cause.replaceAll(apiKey, "[key]") : cause;
    return new CannotRunError(`The model ${model} at ${url.origin} ${told.slice(0, 400)}\n${advice}`);
  };
  // OpenAI's own newer models refuse the name that every other server knows.
  const limit = url.hostname === "api.openai.com" ? "max_completion_tokens" : "max_tokens";

  return async (request, signal) => {
    const body = JSON.stringify({
      model,
      [limit]: request.inferenceConfig.maxTokens,
      ...chatRequest(request),
    });
    const { status, text } = await fetch(url, { method: "POST", headers, body, signal })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch((error: unknown) => {
        signal?.throwIfAborted();
        const cause = error instanceof Error && error.cause instanceof Error && error.cause.message;
        throw unusable(`could not be reached: ${cause || messageOf(error)}`);
      });
    if (status === 429) throw new ServiceError("ThrottlingException", `${url.origin} answered HTTP 429.`);
    if (status !== 200) throw unusable(`answered HTTP ${status}: ${text.trim()}`);
    const completion = completionSchema.safeParse(tryParseJson(text)).data;
    if (!completion) throw unusable(`did not answer with a chat completion: ${text.trim()}`);
    return converseResponse(completion);
  };
}

function chatRequest(request: ConverseRequest) {
  const { system, messages, inferenceConfig, toolConfig, outputConfig } = request;
  const format = outputConfig?.textFormat.structure.jsonSchema;
  return {
    messages: [
      ...(system ? [{ role: "system", content: systemOf(request) }] : []),
      ...messages.flatMap(chatMessages),
    ],
    temperature: inferenceConfig.temperature,
    top_p: inferenceConfig.topP,
    stop: inferenceConfig.stopSequences,
    tools: toolConfig?.tools.map(({ toolSpec: { name, description, inputSchema } }) => ({
      type: "function",
      function: { name, description, parameters: inputSchema.json },
    })),
    response_format: format && {
      type: "json_schema",
      json_schema: { name: format.name, schema: tryParseJson(format.schema) },
    },
  };
}

function chatMessages({ role, content }: Message): object[] {
  const results = content
    .flatMap(({ toolResult }) => toolResult ?? [])
    .map((result) => ({ role: "tool", tool_call_id: result.toolUseId, content: textOf(result.content) }));
  const calls = content
    .flatMap(({ toolUse }) => toolUse ?? [])
    .map(({ toolUseId, name, input }) => ({
      id: toolUseId,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    }));
  const text = textOf(content);
  if (calls.length > 0) return [{ role, content: text, tool_calls: calls }];
  return text === "" ? results : [...results, { role, content: text }];
}

function converseResponse({ choices, usage }: z.infer<typeof completionSchema>): ConverseResponse {
  const [{ message, finish_reason }] = choices;
  const calls = (message.tool_calls ?? []).map(({ id, function: call }) => ({
    toolUseId: id || randomUUID(),
    name: call.name,
    input: tryParseJson(call.arguments || "{}"),
  }));
  const usable = calls.filter(({ input }) => input !== undefined);
  const content: ContentBlock[] = usable.map((toolUse) => ({ toolUse }));
  if (message.content || content.length === 0) content.unshift({ text: message.content ?? "" });
  const ending = usable.length < calls.length ? "malformed_tool_use" : calls.length ? "tool_use" : "end_turn";
  return {
    output: { message: { role: "assistant", content } },
    stopReason: STOP_REASONS.get(finish_reason ?? "") ?? ending,
    usage: { inputTokens: usage?.prompt_tokens ?? 0, outputTokens: usage?.completion_tokens ?? 0 },
  };
}
