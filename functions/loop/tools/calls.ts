import { isDeepStrictEqual } from "node:util";
import type { ContentBlock } from "../../../bedrock/converse";
import { isRecord, tryParseJson } from "../../../bedrock/json";
import type { ToolDefinition } from "../../../bedrock/tools";
import type { ToolCall } from "../../parser/output";
import { typedArguments } from "../../protocol/arguments";
import type { Turn } from "../context";
import { historyFor } from "../prompt/scratchpad";
import type { Call, Step } from "../state";
import { toolNamed, unusedId } from "./names";

/** After this long, the same call is a new request, and no longer another attempt at an interrupted one. */
const SAME_ATTEMPT_MS = 15 * 60_000;

/** The step that makes these calls, or the question among them. One bad call holds back the rest. */
export function stepOfCalls(
  turn: Turn,
  asked: readonly ToolCall[],
  output: readonly ContentBlock[],
): Step | { question: string } {
  const { tools } = turn.definition;
  const ids = idsInUse(turn);
  const unclaimed = output.flatMap(({ toolUse }) => toolUse ?? []);
  const calls: Call[] = [];
  let question: string | undefined;
  for (const { name, id, input: written } of asked) {
    const tool = toolNamed(tools, name);
    const given = typeof written === "string" ? tryParseJson(written) : written;
    if (!tool) return rejectedStep(turn, output, noSuchTool(name, tools));
    if (!isRecord(given))
      return rejectedStep(
        turn,
        output,
        `Nothing was run: the arguments of ${tool.name} are incomplete, or not names with values.`,
      );
    const input = argumentsFor(tool, given);
    const missing = tool.inputSchema.required?.filter((each) => !Object.hasOwn(input, each)) ?? [];
    if (missing.length > 0) {
      return rejectedStep(
        turn,
        output,
        `Nothing was run: the call to ${tool.name} lacks ${missing.join(", ")}. Call it again in full.`,
      );
    }
    if (tool.kind === "askUser") question ??= String(input.question).trim();
    // A parser may drop the ids, and a call that was written as text never had one.
    const index = unclaimed.findIndex(
      (use) => toolNamed(tools, use.name) === tool && (id ?? use.toolUseId) === use.toolUseId,
    );
    const [native] = index < 0 ? [] : unclaimed.splice(index, 1);
    const use = {
      toolUseId: unusedId(native?.toolUseId, ids),
      name: tool.name,
      input: isRecord(native?.input) ? native.input : given,
    };
    callTo(turn, calls, { use, label: tool.label, input });
  }
  // The answer to a question may change the other calls, so they are not made.
  if (question !== undefined) return { question };
  if (calls.length === 0)
    return rejectedStep(turn, output, "That was neither a tool call nor an answer. Give one.");
  return { said: withoutCalls(output), calls };
}

/** Adds a call to those of the coming step, unless they have it already. Returns its place among them. */
export function callTo(turn: Turn, calls: Call[], asked: Pick<Call, "use" | "label" | "input">): number {
  const call = { ...asked, idempotencyKey: [turn.state.id, turn.state.steps.length, calls.length].join("-") };
  const place = calls.findIndex((each) => isSameCall(each, call));
  return place < 0 ? calls.push({ ...call, ...earlierAttempt(turn, call) }) - 1 : place;
}

/** A step that only tells the model what was wrong with its output. */
export function rejectedStep(turn: Turn, output: readonly ContentBlock[], problem: string): Step {
  const ids = idsInUse(turn);
  const calls = output.flatMap(({ toolUse }): Call[] => {
    const tool = toolUse && toolNamed(turn.definition.tools, toolUse.name);
    // Converse may refuse the name or the input of a call that the model made up.
    if (!tool || !isRecord(toolUse.input)) return [];
    const use = { toolUseId: unusedId(toolUse.toolUseId, ids), name: tool.name, input: toolUse.input };
    return [
      {
        use,
        label: tool.label,
        input: {},
        idempotencyKey: "",
        result: { status: "rejected", output: problem },
      },
    ];
  });
  return { said: withoutCalls(output), calls, problem };
}

/** Only what the tool declares is passed on. A function of someone else's gets each value as it was written. */
function argumentsFor(tool: ToolDefinition, given: Record<string, unknown>): Record<string, unknown> {
  const { properties = {}, additionalProperties } = tool.inputSchema;
  const declared = Object.entries(given).filter(
    ([name]) => additionalProperties || Object.hasOwn(properties, name),
  );
  if (tool.kind !== "lambda" || tool.typed)
    return typedArguments(tool.inputSchema, Object.fromEntries(declared));
  return Object.fromEntries(declared.filter(([, value]) => value !== null));
}

/**
 * A user who got no answer asks again, and the model may then repeat a call. One that finished gives its
 * stored result. One whose result is unknown runs under its first key, so that its handler can tell.
 */
function earlierAttempt({ session, state }: Turn, call: Call): Partial<Call> | undefined {
  const madeIn = ({ steps }: { steps: Step[] }) =>
    steps.flatMap(({ calls }) => calls).filter((each) => isSameCall(each, call));
  if (madeIn(state).length > 0) return undefined;
  const attempt = session.unfinished
    .flatMap(madeIn)
    .find(
      ({ startedAt = 0, result }) =>
        Date.now() - startedAt < SAME_ATTEMPT_MS && result?.status !== "rejected",
    );
  if (!attempt) return undefined;
  const { idempotencyKey, startedAt, result } = attempt;
  return result?.status === "success" ? { idempotencyKey, startedAt, result } : { idempotencyKey };
}

function isSameCall(one: Call, other: Call): boolean {
  return one.use.name === other.use.name && isDeepStrictEqual(one.input, other.input);
}

function idsInUse({ session, state, definition }: Turn): Set<string> {
  const earlier = historyFor(session.turns, definition.tools, false).flatMap(({ steps }) =>
    steps.flatMap(({ content }) => content),
  );
  const uses = [
    ...earlier.flatMap(({ toolUse }) => toolUse ?? []),
    ...state.steps.flatMap(({ calls }) => calls.map(({ use }) => use)),
  ];
  return new Set(uses.map(({ toolUseId }) => toolUseId));
}

function withoutCalls(output: readonly ContentBlock[]): ContentBlock[] {
  return output.filter(({ toolUse }) => !toolUse);
}

function noSuchTool(name: string, tools: readonly ToolDefinition[]): string {
  const known = tools.map((tool) => tool.name).join(", ");
  return `Nothing was run: there is no tool ${name.slice(0, 100)}. ${known ? `The tools are ${known}.` : "Answer without tools."}`;
}
