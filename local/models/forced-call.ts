import { randomUUID } from "node:crypto";
import { forcedToolOf, type Model, textOf } from "../../bedrock/converse";
import { isRecord, tryParseJson } from "../../bedrock/json";

/** For a model that writes a forced tool's input as text: gives it as the call, unstreamed, as Bedrock would. */
export function makingForcedCalls(model: Model): Model {
  return async (request, signal, onText) => {
    const forced = forcedToolOf(request);
    if (!forced) return model(request, signal, onText);
    const response = await model(request, signal);
    const input = tryParseJson(textOf(response.output.message.content));
    if (!isRecord(input)) return response;
    const toolUse = { toolUseId: `tooluse_${randomUUID()}`, name: forced.name, input };
    return {
      ...response,
      output: { message: { role: "assistant", content: [{ toolUse }] } },
      stopReason: "tool_use",
    };
  };
}
