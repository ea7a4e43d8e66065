import { randomUUID } from "node:crypto";
import type { ConverseRequest, Model } from "../bedrock/converse";
import type { TracePart } from "../bedrock/trace";
import type { Caller, PausedCall, TurnError, TurnReply, TurnRequest } from "../functions/protocol/turn";
import { TimelineBuilder, type Step, type ToolStep } from "../functions/protocol/timeline";
import { type Usage, usageOf } from "../functions/protocol/usage";
import type { Finding } from "../policies/finding";
import { answererOf, turnThroughPauses } from "./answering";
import { deployLocally } from "./deployment";
import type { LocalDeployment } from "./deployment-types";
import { CannotRunError } from "./errors";
import { findingsOf } from "./findings";
import { chooseChatApi, type HttpApi, httpApiOf } from "./gateway/gateway";
import { scripted, type Script } from "./models/scripted";
import { standIn } from "./models/stand-in/stand-in";
import type { Resource } from "./resource";
import type { Stubs } from "./setup";
import { evaluateStack, type Stack, type StackOptions } from "./stack";

export interface LoadOptions extends StackOptions {
  /** Rule levels and options, as for `pulumi --policy-pack-config`: a path, or the content. */
  policyConfig?: string | object;
}

/** The stubs hold for this turn only, over those of the local setup. */
export interface AskOptions extends Stubs, Pick<TurnRequest, "timeZone" | "now"> {
  /** What the model says at each stage. The stand-in takes the stages that are left out. */
  script?: Script;
  /** An id, or an id with claims. @default "test-user" */
  caller?: string | Caller;
  /** Turns of one caller with the same name share their history. @default a new conversation */
  conversation?: string;
  /** Approves or denies each call that needs it. A client tool's result comes from its stub in `tools`. */
  approve?: (call: PausedCall) => boolean | Promise<boolean>;
  /** Which agent, when the stack has several. */
  agent?: string;
}

/** The stubs and the script hold for every connection, until the next `chatUrl`, `ask` or `end`. */
export interface ChatUrlOptions extends Stubs, Pick<AskOptions, "script" | "caller"> {
  /** Which ChatApi, when the stack has several. */
  api?: string;
  /** With JWT auth, how long the caller's token lasts. @default a year */
  tokenSeconds?: number;
}

export interface TestTurn<Reply = unknown> extends Omit<TurnReply<Reply>, "type"> {
  /** The model, tool and knowledge-base calls, in order. */
  steps: Step[];
  toolCalls: ToolStep[];
  /** Its `usd` puts the prices of the stack's models on the tokens that the test's model reported, so it is no bill. */
  usage: Usage;
  /** What the model was sent, in order. */
  requests: ConverseRequest[];
  trace: TracePart[];
}

/** A stack, ready to be examined and asked. */
export interface TestStack {
  resources: Resource[];
  outputs: Record<string, unknown>;
  /** What the policy pack would report. An error among them makes `ask` reject. */
  findings: Finding[];
  /** What could not be done as on AWS, so far. */
  notes: string[];
  /** What the Lambdas have logged, so far. */
  logs: string[];
  /** Runs one turn, after any asked for before it. It rejects with a TurnFailedError if there is no reply. */
  ask<Reply = unknown>(message: string, options?: AskOptions): Promise<TestTurn<Reply>>;
  /** Ends a conversation, which is when memory summarizes it. */
  end(conversation: string, options?: Omit<AskOptions, "conversation">): Promise<void>;
  /** The URL at which a WebSocket client reaches the ChatApi as this caller. */
  chatUrl(options?: ChatUrlOptions): Promise<string>;
  /** The address of the ChatApi's HTTP routes, and the headers that call them as this caller. */
  httpApi(options?: ChatUrlOptions): Promise<HttpApi>;
  /** Stops the Lambdas and the server. */
  close(): Promise<void>;
}

export class TurnFailedError extends Error {
  override readonly name = "TurnFailedError";
  readonly code: TurnError["code"];

  constructor({ code, message, detail }: TurnError) {
    super(detail ? `${message} (${detail})` : message);
    this.code = code;
  }
}

/** Runs a Pulumi program under mocks. Its Lambdas start at the first turn. */
export async function loadStack(options: LoadOptions = {}): Promise<TestStack> {
  return testStack(await evaluateStack(options), options.policyConfig);
}

export function testStack(stack: Stack, policyConfig?: LoadOptions["policyConfig"]): TestStack {
  const findings = findingsOf(stack, policyConfig);
  const [notes, logs] = [[...stack.notes], [] as string[]];
  let deploying: Promise<LocalDeployment> | undefined;
  let previous: Promise<unknown> = Promise.resolve();

  function deployed(): Promise<LocalDeployment> {
    const errors = findings.filter(({ severity }) => severity === "error");
    if (errors.length > 0)
      throw new CannotRunError(errors.map(({ rule, message }) => `${rule}: ${message}`).join("\n"));
    return (deploying ??= deployLocally(stack, {
      onNote: (note) => notes.push(note),
      onLog: (_, line) => logs.push(line),
    }));
  }

  /** Stubs hold for the whole deployment, so turns go one at a time. */
  function inTurn(request: Partial<TurnRequest>, options: AskOptions) {
    const running = previous.then(async () => {
      return runTurn(await deployed(), request, {
        model: stack.setup.model,
        ...options,
        tools: { ...stack.setup.tools, ...options.tools },
      });
    });
    previous = running.catch(() => undefined);
    return running;
  }

  async function chatApi({ api, caller, tokenSeconds, script = {}, ...stubs }: ChatUrlOptions) {
    const deployment = await deployed();
    deployment.stub({ ...stubs, model: scripted(script, stubs.model ?? stack.setup.model ?? standIn()) });
    return chooseChatApi(deployment.chatApis, api);
  }

  return {
    resources: stack.resources,
    outputs: stack.outputs,
    findings,
    notes,
    logs,
    async ask<Reply>(message: string, options: AskOptions = {}): Promise<TestTurn<Reply>> {
      const { end, trace, steps, requests } = await inTurn({ message }, options);
      const { type, ...reply } = end as TurnReply<Reply>;
      const toolCalls = steps.filter((step): step is ToolStep => step.kind === "tool");
      return { ...reply, steps, toolCalls, usage: usageOf(steps), requests, trace };
    },
    async end(conversation, options) {
      await inTurn({ endConversation: true }, { ...options, conversation });
    },
    chatUrl: async (options = {}) => (await chatApi(options)).urlFor(callerOf(options.caller), options),
    httpApi: async (options = {}) =>
      httpApiOf(await chatApi(options), callerOf(options.caller), options.tokenSeconds),
    close: async () =>
      deploying?.then(
        (deployment) => deployment.close(),
        () => undefined,
      ),
  };
}

async function runTurn(deployment: LocalDeployment, request: Partial<TurnRequest>, options: AskOptions) {
  const {
    script = {},
    caller,
    conversation = randomUUID(),
    agent,
    timeZone,
    now,
    approve,
    ...stubs
  } = options;
  const requests: ConverseRequest[] = [];
  const trace: TracePart[] = [];
  const speaker = scripted(script, stubs.model ?? standIn());
  const { timeline, add } = new TimelineBuilder();
  let isOver = false;
  const model: Model = (sent, ...rest) => {
    if (isOver) return Promise.reject(new Error("The turn is over."));
    requests.push(sent);
    return speaker(sent, ...rest);
  };
  deployment.stub({ ...stubs, model });
  const whole = { ...request, caller: callerOf(caller), conversationId: conversation, agent, timeZone, now };
  const answerer = answererOf(whole, stubs.tools, approve ?? refuseToGuess);
  const end = await turnThroughPauses(deployment, whole, answerer, {
    onEvent: add,
    onTrace: (part) => trace.push(part),
  }).finally(() => (isOver = true));
  if (end.type === "error") throw new TurnFailedError(end);
  return { end, trace, steps: timeline.steps, requests };
}

function refuseToGuess({ tool }: PausedCall): never {
  throw new CannotRunError(
    `The call to ${tool} needs approval. Give ask() an answer: { approve: (call) => true }`,
  );
}

function callerOf(caller: AskOptions["caller"] = "test-user"): Caller {
  return typeof caller === "string" ? { id: caller, claims: {} } : caller;
}
