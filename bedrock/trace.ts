import type { Parameter } from "./action-group-wire";
import type { InferenceConfiguration } from "./prompt-configuration";
import type { RetrievedReference } from "./retrieval";

/** One trace event of an InvokeAgent stream, as JSON. The service may leave out nearly any field. */
export interface TracePart {
  agentId?: string;
  agentAliasId?: string;
  agentVersion?: string;
  sessionId?: string;
  eventTime?: string;
  callerChain?: { agentAliasArn: string }[];
  trace: Trace;
}

/** Exactly one member is set, here and in a StageTrace. */
export interface Trace {
  preProcessingTrace?: StageTrace;
  /** Also reports KNOWLEDGE_BASE_RESPONSE_GENERATION. */
  orchestrationTrace?: StageTrace;
  postProcessingTrace?: StageTrace;
  guardrailTrace?: {
    traceId?: string;
    action?: "NONE" | "INTERVENED";
    inputAssessments?: unknown[];
    outputAssessments?: unknown[];
  };
  failureTrace?: { traceId?: string; failureReason?: string };
}

export interface StageTrace {
  modelInvocationInput?: {
    traceId?: string;
    type?: string;
    text?: string;
    foundationModel?: string;
    inferenceConfiguration?: InferenceConfiguration;
  };
  modelInvocationOutput?: {
    traceId?: string;
    rawResponse?: { content?: string };
    metadata?: Timing & { usage?: { inputTokens?: number; outputTokens?: number } };
    parsedResponse?: { isValid?: boolean; rationale?: string; text?: string };
  };
  rationale?: { traceId?: string; text?: string };
  invocationInput?: InvocationInput;
  observation?: Observation;
}

export interface InvocationInput {
  traceId?: string;
  invocationType?: string;
  actionGroupInvocationInput?: {
    actionGroupName?: string;
    function?: string;
    apiPath?: string;
    verb?: string;
    parameters?: Parameter[];
    requestBody?: { content?: Record<string, Parameter[]> };
    executionType?: string;
  };
  knowledgeBaseLookupInput?: { knowledgeBaseId?: string; text?: string };
}

export interface Observation {
  traceId?: string;
  type?: "ACTION_GROUP" | "KNOWLEDGE_BASE" | "FINISH" | "ASK_USER" | "REPROMPT" | "AGENT_COLLABORATOR";
  actionGroupInvocationOutput?: { text?: string; metadata?: Timing };
  knowledgeBaseLookupOutput?: { retrievedReferences?: RetrievedReference[]; metadata?: Timing };
  finalResponse?: { text?: string; metadata?: Timing & { operationTotalTimeMs?: number } };
  repromptResponse?: { source?: "ACTION_GROUP" | "KNOWLEDGE_BASE" | "PARSER"; text?: string };
}

export interface Timing {
  startTime?: string;
  endTime?: string;
  totalTimeMs?: number;
  clientRequestId?: string;
}

export interface Attribution {
  citations: {
    generatedResponsePart?: { textResponsePart?: { text?: string; span?: { start: number; end: number } } };
    retrievedReferences?: RetrievedReference[];
  }[];
}

/** Calls that Bedrock leaves to its caller. The stream ends with them. */
export interface ReturnedControl {
  invocationId: string;
  invocationInputs: {
    functionInvocationInput?: { actionGroup: string; function: string; parameters?: Parameter[] };
  }[];
}

/** The part of `sessionState` that resumes such a turn. */
export interface CallResults {
  invocationId: string;
  returnControlInvocationResults: {
    functionResult: {
      actionGroup: string;
      function: string;
      responseState?: "REPROMPT";
      responseBody: { TEXT: { body: string } };
    };
  }[];
}

/** An InvokeAgent stream: traces as they happen, then the text. */
export type StreamEvent =
  | { trace: TracePart }
  | { chunk: { text: string; attribution?: Attribution } }
  | { returnControl: ReturnedControl };
