import { type ConverseResponse, textOf } from "../../../bedrock/converse";
import type { PromptConfiguration } from "../../../bedrock/prompt-configuration";
import type { OrchestrationResponse, TopicSummary } from "../../../bedrock/parser-wire";
import { SCRATCHPAD } from "../../../bedrock/template";
import type { Observation } from "../../../bedrock/trace";
import { ranOutOfTokens } from "../../parser/output";
import { DependencyFailed } from "../errors";
import { guard } from "../guardrail";
import { callModel } from "../model-call";
import { orchestrationValues } from "../prompt/question-values";
import { Scratchpad } from "../prompt/scratchpad";
import { type Run, timingSince, type Traced } from "../run";
import { wasMalformed } from "../../../bedrock/stop-reasons";
import type { PastTurn } from "../store/history";
import { type Call, callsIn } from "../tools/calls";
import { specOf } from "../tools/catalog";
import { execute } from "../tools/execute";
import type { AnswerPart } from "../tools/passages";

export interface Answer {
  turn: PastTurn;
  /** The parts of the answer that cite a source. */
  parts: AnswerPart[];
}

interface Ending {
  type: "FINISH" | "ASK_USER";
  text: string;
  parts?: AnswerPart[];
}

/** A turn function stops a turn long before this. It bounds a caller that does not, as InvokeAgent's may. */
const LAST_RESORT_STEPS = 50;

/** Calls the model, and the tools that it asks for, until it answers. */
export async function* orchestrate(
  run: Run,
  turns: readonly PastTurn[],
  memories: readonly TopicSummary[][],
): Traced<Answer> {
  const disabled = run.configured("ORCHESTRATION")?.promptState === "DISABLED";
  const stage = run.enabled("ORCHESTRATION") ?? plainStage(disabled ? "$question$" : UNWRITTEN_TEMPLATE);
  const tools = disabled ? [] : run.tools;
  // Converse takes tool messages only along with tools, and the agent may have had some that it now lacks.
  const history = tools.length > 0 ? turns : turns.map((turn) => ({ ...turn, steps: [] }));
  const scratchpad = new Scratchpad(tools);

  const maxSteps = Math.max(LAST_RESORT_STEPS, run.limits.steps + 1);
  for (let step = 0; step < maxSteps; step++) {
    const traceId = `${run.id}-${step}`;
    const observe = (observation: Observation) =>
      run.event({ orchestrationTrace: { observation: { traceId, ...observation } } });
    const { response, parsed } = yield* callModel(run, stage, {
      traceId,
      member: "orchestrationParsedResponse",
      values: orchestrationValues(run, turns, memories),
      history,
      scratchpad: scratchpad.messages,
      tools: tools.map(specOf),
    });
    if (parsed.rationale)
      yield run.event({ orchestrationTrace: { rationale: { traceId, text: parsed.rationale } } });

    const { content } = response.output.message;
    const next = disabled
      ? { type: "FINISH" as const, text: textOf(content) }
      : nextMove(run, parsed, response);
    if ("calls" in next) {
      scratchpad.addCalls(content, next.calls, yield* execute(run, next.calls, traceId));
    } else if ("problem" in next) {
      scratchpad.addReprompt(content, next.problem);
      // Classic's own parser reprompts without an observation.
      const repromptResponse = { source: "PARSER", text: next.problem } as const;
      if (stage.parserMode === "OVERRIDDEN") yield observe({ type: "REPROMPT", repromptResponse });
    } else {
      // Checked here as well as once formatted, because a fallback is made from this text.
      const text = yield* guard(run, "OUTPUT", next.text);
      const { startTime, endTime, totalTimeMs } = timingSince(run.started);
      const metadata = { startTime, endTime, operationTotalTimeMs: totalTimeMs };
      yield observe({ type: next.type, finalResponse: { text, metadata } });
      return {
        turn: { question: run.input.inputText, steps: scratchpad.exchanges, answer: text },
        parts: citedParts(run, next, text),
      };
    }
  }
  throw new DependencyFailed(`The model gave no answer in ${maxSteps} steps.`);
}

function nextMove(
  run: Run,
  { parsingErrorDetails, responseDetails: details }: OrchestrationResponse,
  { output, stopReason }: ConverseResponse,
): Ending | { calls: Call[] } | { problem: string } {
  if (wasMalformed(stopReason))
    return { problem: "That output was malformed. Call a tool properly, or answer." };
  if (parsingErrorDetails) return { problem: parsingErrorDetails.repromptResponse };
  if (details?.invocationType === "FINISH" && details.agentFinalResponse) {
    const { responseText, citations } = details.agentFinalResponse;
    return { type: "FINISH", text: responseText, parts: citations?.generatedResponseParts };
  }
  if (details?.invocationType === "ASK_USER" && details.agentAskUser) {
    return { type: "ASK_USER", text: details.agentAskUser.responseText };
  }
  if (ranOutOfTokens({ stopReason }))
    return { problem: "Nothing was run: the call was cut off. Make it shorter." };
  return callsIn(details, output.message.content, run.tools);
}

/** A model that repeats the knowledge base's answer often drops its tags. A part that was masked is not cited. */
function citedParts(run: Run, ending: Ending, guarded: string): AnswerPart[] {
  const stillThere = ({ text }: AnswerPart) => guarded.includes(text);
  if (!ending.parts?.length) return run.passages.generated.filter(stillThere);
  return guarded === ending.text ? ending.parts : ending.parts.filter(stillThere);
}

/** For an agent that leaves ORCHESTRATION's prompt to Bedrock, whose own is not ours to ship. */
const UNWRITTEN_TEMPLATE = JSON.stringify({
  system: [
    "$instruction$",
    "Put your final answer in <answer></answer> tags.",
    "$ask_user_missing_information$ $knowledge_base_guideline$ $memory_guideline$",
    "<memory_content>$memory_content$</memory_content>",
    "<prompt_session_attributes>$prompt_session_attributes$</prompt_session_attributes>",
  ].join("\n"),
  messages: [
    { role: "user", content: "<question>$question$</question>" },
    { role: "assistant", content: SCRATCHPAD },
  ],
});

function plainStage(basePromptTemplate: string): PromptConfiguration {
  return {
    promptType: "ORCHESTRATION",
    promptState: "ENABLED",
    promptCreationMode: "OVERRIDDEN",
    parserMode: "DEFAULT",
    basePromptTemplate,
    inferenceConfiguration: {},
  };
}
