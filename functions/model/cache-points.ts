import { type ConverseRequest, type Message, systemOf } from "../../bedrock/converse";
import { modelTraits } from "../../bedrock/models";
import type { PromptConfiguration } from "../../bedrock/prompt-configuration";
import { templateSettings } from "../../bedrock/template";
import { toolLoopStart } from "./messages";

/** It stands alone in its list. The request's type does not say so, since most requests have none. */
const POINT = { cachePoint: { type: "default" } } as never;

/**
 * Adds a point after each part that a later request will repeat: the tools, the first `stableLength` characters
 * of the system prompt, the earlier turns, and this turn's question or steps. That is at most the four that Converse allows.
 */
export function withCachePoints(
  request: ConverseRequest,
  stage: PromptConfiguration,
  stableLength: number,
): ConverseRequest {
  const { cachePoints } = modelTraits(request.modelId);
  const isAsked = stage.cache ?? templateSettings(stage.basePromptTemplate).marksCache;
  if (!isAsked || !cachePoints) return request;
  const whole = systemOf(request);
  // A block may not be blank, so white space goes with the stable part.
  const varying = whole.slice(stableLength).trimStart();
  const stable = whole.slice(0, whole.length - varying.length);
  const system = stable.trim()
    ? [{ text: stable }, POINT, ...(varying ? [{ text: varying }] : [])]
    : request.system;
  if (cachePoints === "system") return { ...request, system };

  const { toolConfig, messages } = request;
  const marked = toolConfig ? repeated(messages, varying === "") : [];
  return {
    ...request,
    system,
    toolConfig: toolConfig && { ...toolConfig, tools: [...toolConfig.tools, POINT] },
    messages: messages.map((message, index) =>
      marked.includes(index) ? { ...message, content: [...message.content, POINT] } : message,
    ),
  };
}

/** The messages that end a prefix worth writing. A write costs more than plain input, and pays only if it is read. */
function repeated(messages: readonly Message[], isSystemStable: boolean): number[] {
  const asked = toolLoopStart(messages);
  const last = messages.findLastIndex(({ role }) => role === "user");
  const steps = (last - asked) / 2;
  // Most turns answer after one step, and the next turn does not repeat this one's question byte for byte.
  if (!isSystemStable) return steps > 1 ? [last] : [];
  return [asked - 1, steps > 1 ? last : asked];
}
