import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { Model } from "../../bedrock/converse";
import { CannotRunError, messageOf } from "../errors";
import { ServiceError } from "../services/errors";
import { Completion } from "./chat-completion";
import { chatRequest } from "./chat-request";
import { makingForcedCalls } from "./forced-call";

export interface ChatServer {
  /** The address that `/chat/completions` is added to. */
  baseUrl: URL;
  apiKey?: string;
  model: string;
  /** What to do when the server cannot be used. */
  advice: string;
}

/** Some models refuse these. `max_tokens` then goes by its newer name, and the others are left out. */
const REFUSABLE = ["max_tokens", "temperature", "top_p", "stop", "stream_options", "stream"];

/** A model behind OpenAI's chat-completions protocol, which Ollama speaks too. */
export function chatCompletionsModel({ baseUrl, apiKey, model, advice }: ChatServer): Model {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/?$/, "/chat/completions");
  const headers = {
    "content-type": "application/json",
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
  const hidden = (text: string) => (apiKey ? text.replaceAll(apiKey, "[key]") : text).slice(0, 400);
  const unusable = (cause: string) =>
    new CannotRunError(`The model ${model} at ${url.origin} ${hidden(cause)}\n${advice}`);
  let knownRefusals: string[] = [];

  /** Sends again for each parameter that the server names in a 400. */
  async function post(parameters: Record<string, unknown>, refused: string[], signal?: AbortSignal) {
    const sent = without(refused, parameters);
    const body = JSON.stringify(sent);
    const response = await fetch(url, { method: "POST", headers, body, signal }).catch((error: unknown) => {
      signal?.throwIfAborted();
      const cause = error instanceof Error && error.cause instanceof Error && error.cause.message;
      throw unusable(`could not be reached: ${cause || messageOf(error)}`);
    });
    if (response.ok) {
      knownRefusals = [...new Set([...knownRefusals, ...refused])];
      return response;
    }
    const { status } = response;
    const text = await response.text();
    if (status === 429) throw new ServiceError("ThrottlingException", `${url.origin} answered HTTP 429.`);
    const named = REFUSABLE.find(
      (name) => sent[name] !== undefined && new RegExp(`\\b${name}\\b`).test(text),
    );
    if (status === 400 && named) return post(parameters, [...refused, named], signal);
    throw unusable(`answered HTTP ${status}: ${text.trim()}`);
  }

  return makingForcedCalls(async (request, signal, onText) => {
    const { maxTokens, stopSequences } = request.inferenceConfig;
    const streaming = onText && { stream: true, stream_options: { include_usage: true } };
    const parameters = { model, max_tokens: maxTokens, ...chatRequest(request), ...streaming };
    const response = await post(parameters, knownRefusals, signal);
    const completion = new Completion(stopSequences, onText);
    const cut = () =>
      new ServiceError("InternalServerException", `${url.origin} stopped before its answer ended.`);
    let stray: string | undefined;
    try {
      for await (const part of partsOf(response)) if (!completion.add(part)) stray ??= part;
    } catch {
      signal?.throwIfAborted();
      throw cut();
    }
    if (stray !== undefined) throw unusable(`did not answer with a chat completion: ${stray.trim()}`);
    if (!completion.isWhole) throw cut();
    return completion.response();
  });
}

function without(refused: string[], parameters: Record<string, unknown>): Record<string, unknown> {
  const dropped = refused.includes("stream") ? [...refused, "stream_options"] : refused;
  return {
    ...Object.fromEntries(Object.entries(parameters).filter(([name]) => !dropped.includes(name))),
    ...(refused.includes("max_tokens") && { max_completion_tokens: parameters.max_tokens }),
  };
}

/** The data of each server-sent event, or else the whole body. */
async function* partsOf(response: Response): AsyncIterable<string> {
  if (!response.body || !response.headers.get("content-type")?.includes("text/event-stream")) {
    yield await response.text();
    return;
  }
  for await (const line of createInterface({ input: Readable.from(response.body), crlfDelay: Infinity })) {
    const data = line.startsWith("data:") ? line.slice("data:".length).trim() : "";
    if (data !== "" && data !== "[DONE]") yield data;
  }
}
