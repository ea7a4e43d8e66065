import { systemOf, textOf, toolsOf, type ConverseRequest, type Message } from "../../bedrock/converse";
import { tryParseJson } from "../../bedrock/json";

/** A Converse request in the terms of OpenAI's chat completions. */
export function chatRequest(request: ConverseRequest) {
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
    tools:
      toolConfig &&
      toolsOf(request).map(({ name, description, inputSchema }) => ({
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
