import { randomUUID } from "node:crypto";
import { PassThrough } from "node:stream";
import type { Definition } from "../../bedrock/definition";
import { DependencyFailed } from "../../bedrock/service-errors";
import { stablePart } from "../../bedrock/template";
import type { CallResults, StreamEvent } from "../../bedrock/trace";
import type { AgentIdentity } from "../../functions/classic/lambda-call";
import { traceWriter } from "../../functions/classic/trace-writer";
import { DEFAULT_REFUSAL_TEXT } from "../../functions/contract/replies";
import type { Loop } from "../../functions/loop/context";
import { beginTurn, endConversation, finish } from "../../functions/loop/loop";
import type { Ports } from "../../functions/loop/ports";
import { withCachePoints } from "../../functions/model/cache-points";
import { thinkingOf } from "../../functions/model/thinking";
import type { AgentInput } from "../../functions/protocol/agent-input";
import type { Answered } from "../../functions/protocol/ending";
import { eventsOf } from "../../functions/protocol/events";
import { failureOf } from "../../functions/protocol/failure";
import { DEFAULT_LIMITS } from "../../functions/protocol/limits";
import { returnControl, takeResults } from "./returned-control";

/** A turn function stops a turn long before this. It bounds a caller that does not. */
const LIMITS = { ...DEFAULT_LIMITS, steps: 50, reprompts: 50, modelOutputBytes: Infinity };

/** What a Classic template can ask for. */
const FEATURES = { stablePart, withCachePoints, thinkingOf };

export interface StandInAgent {
  definition: Definition;
  agent: AgentIdentity;
  ports: Ports;
}

/** Our loop in place of Bedrock Agents. It answers as InvokeAgent does: traces, then one chunk. */
export async function* standInForClassic(
  { definition, agent, ports }: StandInAgent,
  input: AgentInput,
  signal?: AbortSignal,
  results?: CallResults,
): AsyncIterable<StreamEvent> {
  const stream = new PassThrough({ objectMode: true });
  const emit = eventsOf(
    randomUUID(),
    traceWriter(definition, agent, input.sessionId, (trace) => stream.write({ trace })),
  );
  const last = lastEvent(
    { definition, ports, features: FEATURES, limits: LIMITS, historyDays: 30, emit, signal, forgetful: true },
    input,
    results,
  );
  void last
    .catch((error: unknown) => emit({ type: "end", failure: failureOf(error) }))
    .then(() => stream.end());
  yield* stream;
  yield await last;
}

async function lastEvent(loop: Loop, input: AgentInput, results?: CallResults): Promise<StreamEvent> {
  if (input.endSession) {
    // Such a request is acknowledged, and its text is not answered.
    await endConversation(loop, input);
    return { chunk: { text: "The session has ended." } };
  }
  const turn = await (results ? takeResults(loop, input, results) : beginTurn(loop, input));
  const ending = await finish(turn);
  if (ending.type === "answered") return { chunk: { text: ending.text, ...attributionOf(ending) } };
  if (ending.type === "refused") return { chunk: { text: ending.text ?? DEFAULT_REFUSAL_TEXT } };
  if (ending.type === "paused") return { returnControl: returnControl(turn) };
  throw ending.cause instanceof Error ? ending.cause : new DependencyFailed(ending.reason);
}

function attributionOf({ text: whole, citations }: Answered) {
  const parts = citations.map(({ text, references }) => {
    const start = whole.indexOf(text);
    // Classic's spans include their last character.
    const span = start < 0 ? undefined : { start, end: start + text.length - 1 };
    return { generatedResponsePart: { textResponsePart: { text, span } }, retrievedReferences: references };
  });
  return parts.length > 0 ? { attribution: { citations: parts } } : undefined;
}
