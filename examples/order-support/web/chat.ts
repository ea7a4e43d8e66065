import { ChatClient, ChatError } from "bedrock-stages/client";
import type { Reply } from "../index";
import { connection } from "./connection";
import { find } from "./elements";
import { TurnView } from "./turn-view";

const client = new ChatClient<Reply>(connection);
const conversationId = crypto.randomUUID();
const input = find<HTMLInputElement>("input");

/** The request that is under way. A conversation runs one at a time. */
let running: string | undefined;

async function send(message: string): Promise<void> {
  const requestId = crypto.randomUUID();
  const view = new TurnView(find("#log"), message);
  setRunning(requestId);
  try {
    const { reply } = await client.send(conversationId, message, {
      requestId,
      onProgress: (progress) => view.showProgress(progress),
      onDelta: (text) => view.appendDraft(text),
      onReset: () => view.discardDraft(),
      onApproval: (call) => view.askApproval(call),
    });
    view.showReply(reply);
  } catch (error) {
    view.showFailure(error instanceof ChatError ? error.message : "Something went wrong.");
  } finally {
    setRunning(undefined);
  }
}

function setRunning(requestId: string | undefined): void {
  running = requestId;
  find("#send").hidden = Boolean(running);
  find("#stop").hidden = !running;
  find("#suggestions").inert = Boolean(running);
  input.focus();
}

find("form").addEventListener("submit", (event) => {
  event.preventDefault();
  if (running || !input.value.trim()) return;
  void send(input.value);
  input.value = "";
});
find("#suggestions").addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement) void send(target.innerText);
});
find("#stop").addEventListener("click", () => {
  // The turn's own request reports how it ended.
  if (running) client.cancel(running).catch(() => undefined);
});
