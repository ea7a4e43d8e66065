// Scripted turns of the shop, in the form in which they are pinned.
import { InvokeWithResponseStreamCommand, LambdaClient } from "@aws-sdk/client-lambda";
import type { AskOptions, ConverseRequest, TestStack } from "../../local/testing";
import { steady } from "./steady";

export const RUNTIMES = ["classic", "converse"];

const MESSAGE = "Please help with my purchase";
const ANSWER = "Here is what I found.";
const findOrder = { tool: "findOrder", input: { id: "A1" } };

const saying = (orchestration: unknown[], more = {}) => ({
  script: {
    preProcessing: ["<thinking>About an order.</thinking><category>D</category>"],
    orchestration,
    postProcessing: [JSON.stringify({ message: ANSWER, orders: [] })],
    memory: ['<summary><topic name="orders">Asked about a purchase.</topic></summary>'],
    ...more,
  } as AskOptions["script"],
});

export const TURNS: Record<string, AskOptions> = {
  "a tool call": { ...saying([findOrder, ANSWER]), caller: "ann" },
  "parallel calls": {
    ...saying([[1, 2].map((number) => ({ tool: "trackParcel", input: { number } })), ANSWER]),
    tools: { trackParcel: ({ number }) => `depot ${number}` },
  },
  "an OpenAPI call": saying([{ tool: "startReturn", input: { id: "A1", reason: "small" } }, ANSWER]),
  reprompts: saying([{ tool: "unknownTool", input: {} }, { tool: "findOrder", input: {} }, ANSWER]),
  "a question": saying([{ tool: "askuser", input: { question: "Which order?" } }]),
  "a knowledge base": saying([{ tool: "Search", input: { searchQuery: "refund days" } }, ANSWER], {
    knowledgeBase: [
      "<answer><answer_part><text>Five days.</text><sources><source>1</source></sources></answer_part></answer>",
    ],
  }),
  "a blocked message": { ...saying([]), guardrail: () => "Not that." },
  "a blocked answer": {
    ...saying([ANSWER]),
    guardrail: (_, source) => (source === "OUTPUT" ? "Not that." : undefined),
  },
  "a refusal": saying([], { preProcessing: ["<thinking>Prying.</thinking><category>B</category>"] }),
};

/** Texts that are not our wording, and so must reach the same model calls as they did. */
const CARRIED = [MESSAGE, ANSWER, "a customer's orders", "shipped", "depot 2", "A refund takes five days."];

function outline(request: ConverseRequest) {
  const { modelId, requestMetadata, inferenceConfig, toolConfig, system, messages } = request as any;
  const whole = JSON.stringify([system, messages]);
  const block = ({ text, toolResult, ...rest }: any) => ({
    ...rest,
    ...(text !== undefined && { text: typeof text }),
    ...(toolResult && {
      toolResult: toolResult.status === "error" ? { ...toolResult, content: "a reprompt" } : toolResult,
    }),
  });
  return {
    modelId,
    requestMetadata,
    maxTokens: typeof inferenceConfig.maxTokens,
    system: typeof system?.[0].text,
    messages: messages.map(({ role, content }: any) => ({ role, content: content.map(block) })),
    tools: toolConfig?.tools.map(({ toolSpec }: any) => typeof toolSpec.inputSchema.json),
    carries: Object.fromEntries(CARRIED.filter((text) => whole.includes(text)).map((text) => [text, true])),
  };
}

export async function observeTurn(stack: TestStack, agent: string, name: string) {
  const turn = await stack.ask(MESSAGE, { agent, caller: name, conversation: "pinned", ...TURNS[name] });
  return steady({ ...turn, requests: turn.requests.map(outline) });
}

const caller = { id: "direct", claims: {} };

/** What a program may invoke the turn function with. The stand-in model answers. */
export const INVOCATIONS: Record<string, object> = {
  "a message": { caller: { ...caller, id: "ann" }, conversationId: "direct", message: "Where is order A1?" },
  "an ending": { caller, conversationId: "never-begun", endConversation: true },
  "an invalid request": { caller, message: "Hello" },
};

/** The lines that a turn function streams to a program that invokes it. */
export async function streamedLines(endpoint: string, functionArn: string, request: object) {
  const lambda = new LambdaClient({ endpoint });
  const { EventStream } = await lambda.send(
    new InvokeWithResponseStreamCommand({ FunctionName: functionArn, Payload: JSON.stringify(request) }),
  );
  const chunks: Uint8Array[] = [];
  for await (const { PayloadChunk } of EventStream!) chunks.push(PayloadChunk?.Payload ?? new Uint8Array());
  lambda.destroy();
  const lines = Buffer.concat(chunks).toString().trimEnd().split("\n");
  return steady(lines.map((line) => JSON.parse(line)));
}
