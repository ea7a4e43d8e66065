import { type Message, textMessage, textOf } from "../../../bedrock/converse";
import type { StageDefinition } from "../../../bedrock/definition";
import { ranOutOfTokens } from "../../parser/output";
import { type Answered, type Ending, unformatted } from "../../protocol/ending";
import { enabledStage, type Turn } from "../context";
import { guard } from "../guardrail";
import { callModel } from "../model-call";
import { shortened } from "../prompt/scratchpad";
import { plain, toolResults } from "../prompt/values";
import { callsWithResults, finishedCalls, type TurnState } from "../state";
import { fieldsListener } from "../streaming";
import { citationsOf } from "../tools/passages";
import { Memory } from "./memory";

type Answer = NonNullable<TurnState["answer"]>;

/** Formats the answer and stores the turn. Neither can fail it now: the user gets at least the answer. */
export async function format(turn: Turn): Promise<Ending> {
  const { state } = turn;
  const { answer } = state;
  if (!answer) throw new Error("The turn has no answer to format.");
  const ending = await formatted(turn, answer).catch((cause: unknown) => unformatted(answer.text, cause));
  if (ending.type !== "answered" && ending.type !== "stopped") return ending;
  try {
    await Promise.all([turn.save(), Memory.of(turn, state.input)?.touch(state.conversation)]);
    return ending;
  } catch (cause) {
    return { cause, ...ending };
  }
}

async function formatted(turn: Turn, answer: Answer): Promise<Answered> {
  const { state } = turn;
  const { asksUser, text, fields } = answer;
  const plainly = {
    type: "answered",
    text,
    answer: text,
    asksUser,
    calls: callsWithResults(state),
    citations: citationsOf(state, answer.parts),
  } as const;
  const stage = enabledStage(turn, "POST_PROCESSING");
  if (!stage) return plainly;
  if (fields && (await turn.earlyFields?.fit(fields, plainly)))
    return { ...plainly, text: await guard(turn, "answer", fields), formatter: "finished" };

  const first = await write(turn, stage, text, []);
  const feedback = await turn.formatFeedback?.(first.text, plainly);
  const last =
    feedback === undefined
      ? first
      : await write(turn, stage, text, [first.message, textMessage("user", feedback)]);
  const guarded = await guard(turn, "answer", last.text);
  const cited = guarded === last.text && last.parts?.length && { citations: citationsOf(state, last.parts) };
  return { ...plainly, ...cited, text: guarded, formatter: last.cutOff ? "cutOff" : "finished" };
}

async function write(turn: Turn, stage: StageDefinition, answer: string, followUp: Message[]) {
  const { response, parsed } = await callModel(turn, {
    key: "postProcessing",
    stage,
    prompt(squeezed) {
      const responses = toolResults(
        finishedCalls(turn.state).map(({ label, result }) => ({
          tool: label,
          output: shortened(result.output, squeezed),
        })),
      );
      const values = {
        question: plain(turn.state.input.inputText),
        latest_response: plain(answer),
        responses,
        bot_response: responses,
      };
      return { values, followUp };
    },
    listen: fieldsListener(turn, stage, answer),
    shown: (result) => ({ text: typeof result === "string" ? result : result.text }),
  });
  return {
    ...(typeof parsed === "string" ? { text: parsed, parts: undefined } : parsed),
    message: textMessage("assistant", textOf(response.output.message.content)),
    cutOff: ranOutOfTokens(response),
  };
}
