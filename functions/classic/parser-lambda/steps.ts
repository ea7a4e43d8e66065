import type { OrchestrationResponse, ParserResponse } from "../../../bedrock/parser-wire";
import type { Step } from "../../parser/callbacks";
import type { ToolCall } from "../../parser/output";
import { toCitations } from "./citations";
import type { Version } from "./event";
import { invocationOf } from "./invocation";

/** Reads a step's calls by Bedrock's names. One bad call holds back the rest, and so does a question: its answer may change them. */
export function resolved(step: Step): Step {
  if (step.type !== "call") return step;
  const rationale = step.rationale ? { rationale: step.rationale } : {};
  const invocations = step.calls.map(invocationOf);
  const message = invocations.find((one) => one.problem)?.problem;
  if (message) return { type: "reprompt", message, ...rationale };
  const ask = invocations.find((one) => one.ask)?.ask;
  return ask ? { type: "ask", ...ask, ...rationale } : step;
}

export function stepToWire(given: Step, asked?: Version): Partial<ParserResponse> {
  // A callback's calls are held to the same rules as the model's.
  const step = resolved(given);
  const { rationale } = given;
  const version = asked ?? (step.type === "call" && step.calls.length > 1 ? "2.0" : "1.0");
  return {
    messageVersion: version,
    orchestrationParsedResponse: { ...(rationale && { rationale }), ...detailsOf(step, version === "2.0") },
  };
}

function detailsOf(step: Step, several: boolean): OrchestrationResponse {
  switch (step.type) {
    case "reprompt":
      return { parsingErrorDetails: { repromptResponse: step.message } };
    case "answer": {
      const agentFinalResponse = {
        responseText: step.text,
        ...(step.parts && { citations: toCitations(step.parts) }),
      };
      return { responseDetails: { invocationType: "FINISH", agentFinalResponse } };
    }
    case "ask": {
      const agentAskUser = { responseText: step.question, ...(step.id && { id: step.id }) };
      return { responseDetails: { invocationType: "ASK_USER", agentAskUser } };
    }
    case "call":
      return { responseDetails: callDetails(step.calls, several) };
  }
}

/** Version 1.0 has room for one call. The model sees its result, and can make the others next. */
function callDetails(calls: ToolCall[], several: boolean): OrchestrationResponse["responseDetails"] {
  const invocations = (several ? calls : calls.slice(0, 1)).map(invocationOf);
  const actions = invocations.flatMap(({ action }) => action ?? []);
  const lookups = invocations.flatMap(({ lookup }) => lookup ?? []);
  return {
    invocationType: actions.length > 0 ? "ACTION_GROUP" : "KNOWLEDGE_BASE",
    ...(actions[0] &&
      (several ? { actionGroupInvocations: actions } : { actionGroupInvocation: actions[0] })),
    ...(lookups[0] && (several ? { agentKnowledgeBases: lookups } : { agentKnowledgeBase: lookups[0] })),
  };
}
