import { modelTraits } from "../../bedrock/models";
import { toStrictJson } from "../../bedrock/template";
import type { PromptTemplate } from "./args";
import { sections } from "./prompts/text";

/** A template as it is sent: strict JSON, in the model's dialect. Text that is not JSON is left for the rules to judge. */
export function templateText(template: PromptTemplate | string, model: string): string {
  if (typeof template === "string") return toStrictJson(template) ?? template;
  const isClaude = modelTraits(model).family === "claude";
  return JSON.stringify({
    ...(isClaude && { anthropic_version: "bedrock-2023-05-31" }),
    system: template.system,
    messages: template.messages.map(({ role, text }) => ({
      role,
      content: [isClaude ? { type: "text", text } : { text }],
    })),
  });
}

/** The same prompt as one text. Undefined when it is text already, or has an assistant's message that text cannot hold. */
export function plainText(template: PromptTemplate | string): string | undefined {
  if (typeof template === "string" || template.messages.some(({ role }) => role !== "user")) return undefined;
  return sections(template.system, ...template.messages.map(({ text }) => text));
}
