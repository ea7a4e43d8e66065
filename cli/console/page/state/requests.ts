import { ChatError, type ChatClient, type RequestOptions } from "../../../../client";
import { figure } from "../wording";
import type { Failed, Turn } from "./turn";

export const DEV_STOPPED =
  "bedrock-stages dev stopped during this turn. Start it, and send the message again.";

/** Answers that end in one of these ran nothing. */
const REFUSALS = ["invalid_request", "conversation_busy", "limit_exceeded"];

/**
 * Takes a turn's latest request to a reply, a pause or an error. A request that is sent again starts nothing,
 * so this also picks up a turn that was running when the page was loaded.
 */
export async function followRequest(client: ChatClient, turn: Turn, onDraft: () => void): Promise<void> {
  const { data, request } = turn;
  const redraft = (change: Partial<typeof data.draft>) => {
    data.draft = change && { text: "", ...data.draft, ...change };
    onDraft();
  };
  const options: RequestOptions = {
    requestId: request.id,
    onDelta: (text) => redraft({ text: (data.draft?.text ?? "") + text }),
    onPartial: (partial) => redraft({ partial }),
    onReset: () => redraft(undefined),
    onProgress(progress) {
      if (turn.progress?.step !== "stopping") turn.progress = progress;
      onDraft();
    },
  };
  const answers = request.answered?.map(({ answer }) => answer);
  data.draft = turn.progress = undefined;
  try {
    data.result = await (answers
      ? client.answer(data.conversationId, answers, options)
      : client.send(data.conversationId, data.message, options));
    data.draft = undefined;
  } catch (error) {
    if (!(error instanceof ChatError)) data.result = { type: "error", message: String(error) };
    else if (error.paused) data.pause = { ...error.paused, typed: {} };
    else if (answers && data.pause && REFUSALS.includes(error.code)) {
      data.requests.pop();
      data.pause.problem = failureOf(error, turn).message;
    } else data.result ??= failureOf(error, turn);
  }
}

/** The chat API's words are for an agent's users. Its developer can be told more. */
function failureOf({ code, message, retryAfterSeconds }: ChatError, turn: Turn): Failed {
  if (code === "disconnected") return { type: "error", message: DEV_STOPPED };
  if (code === "cancelled" && turn.data.served.runtime !== "converse") {
    const caveat = "Bedrock Agents cannot stop a turn, so the agent runs on, and its tools may still act.";
    return { type: "error", code, message: `${message} ${caveat}` };
  }
  if (retryAfterSeconds === undefined) return { type: "error", code, message };
  const time = new Date(Date.now() + retryAfterSeconds * 1000).toLocaleTimeString();
  const wait = `${figure(retryAfterSeconds)} ${retryAfterSeconds === 1 ? "second" : "seconds"}`;
  return {
    type: "error",
    code,
    message: `${message.replace(/ Try again.*/, "")} Try again in ${wait}, at ${time}.`,
  };
}
