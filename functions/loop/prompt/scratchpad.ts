import type { ContentBlock, Message } from "../../../bedrock/converse";
import { textOf } from "../../../bedrock/converse";
import { callableName, type ToolDefinition } from "../../../bedrock/tools";
import type { PastTurn } from "../history";
import type { Call, CallResult, Step } from "../state";
import { toolNamed, unusedId } from "../tools/names";

/** What is kept of a result, and of the history, once a prompt has passed the model's window. */
const SQUEEZED = { resultCharacters: 4000, turns: 2 };

/** This turn's steps, as messages that Converse accepts: every call is answered in the message after it. */
export function scratchpadOf(steps: readonly Step[], squeezed: boolean): Message[] {
  return steps.flatMap(({ said, calls, problem = "" }) => {
    if (calls.length > 0) return exchange(said, calls, squeezed);
    // With nothing between them, the problem would join the last tool results, which some models refuse.
    const content = textOf(said).trim() === "" ? [...said, { text: "(no usable output)" }] : said;
    return [
      { role: "assistant", content },
      { role: "user", content: [{ text: problem }] },
    ];
  });
}

/** The calls that were made and their results, as history keeps them: with none of the model's own words. */
export function exchangesOf(steps: readonly Step[], tools: readonly ToolDefinition[]): Message[] {
  const stored = ({ use, ...call }: Call) => ({
    ...call,
    use: { ...use, name: toolNamed(tools, use.name)?.aliases[0] ?? use.name },
  });
  return steps.flatMap(({ calls, problem }) =>
    problem === undefined ? exchange([], calls.map(stored), false) : [],
  );
}

/** Earlier turns as the model may be shown them today: under the tools' present names, and with no id twice. */
export function historyFor(
  turns: readonly PastTurn[],
  tools: readonly ToolDefinition[],
  squeezed: boolean,
): PastTurn[] {
  // Converse takes tool messages only along with tools.
  if (squeezed || tools.length === 0)
    return turns.slice(squeezed ? -SQUEEZED.turns : 0).map((turn) => ({ ...turn, steps: [] }));
  const taken = new Set<string>();
  const awaited: string[] = [];
  const renamed = ({ toolUse, toolResult, ...block }: ContentBlock): ContentBlock => {
    if (toolResult) return { toolResult: { ...toolResult, toolUseId: awaited.shift() ?? "" } };
    if (!toolUse) return block;
    const toolUseId = unusedId(toolUse.toolUseId, taken);
    awaited.push(toolUseId);
    return {
      toolUse: {
        ...toolUse,
        toolUseId,
        name: toolNamed(tools, toolUse.name)?.name ?? callableName(toolUse.name),
      },
    };
  };
  return turns.map((turn) => ({
    ...turn,
    steps: turn.steps.map(({ role, content }) => ({ role, content: content.map(renamed) })),
  }));
}

export function resultOf({ result, startedAt, waiting }: Call): CallResult {
  if (result) return result;
  if (waiting)
    return { status: "denied", output: "The user never answered, so this call was denied and not run." };
  return startedAt === undefined
    ? { status: "rejected", output: "This call was never run." }
    : {
        status: "error",
        output:
          "This call began, but its result is unknown. Find out whether it took effect before you repeat it.",
      };
}

export function shortened(output: string, squeezed: boolean): string {
  if (!squeezed || output.length <= SQUEEZED.resultCharacters) return output;
  const kept = output.slice(0, SQUEEZED.resultCharacters).replace(/[\ud800-\udbff]$/, "");
  return `${kept}\n(The result was too long. Its last ${output.length - kept.length} characters are left out.)`;
}

function exchange(said: ContentBlock[], calls: readonly Call[], squeezed: boolean): Message[] {
  const results = calls.map((call): ContentBlock => {
    const { status, output } = resultOf(call);
    // Converse refuses blank text.
    const content = [{ text: output.trim() === "" ? "(no output)" : shortened(output, squeezed) }];
    const failed = status !== "success" && status !== "unknown";
    return { toolResult: { toolUseId: call.use.toolUseId, content, ...(failed && { status: "error" }) } };
  });
  return [
    { role: "assistant", content: [...said, ...calls.map(({ use }) => ({ toolUse: use }))] },
    { role: "user", content: results },
  ];
}
