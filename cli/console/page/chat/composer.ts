import type { MessageLimits } from "../../../../functions/protocol/limits";
import { button, byId, element, redraw } from "../dom";
import type { Conversation } from "../state/conversation";
import type { Turn } from "../state/turn";
import { excerpt, figure } from "../wording";

const DOING = {
  preProcessing: "Checking the message",
  orchestration: "Deciding what to do",
  knowledgeBase: "Searching a knowledge base",
  postProcessing: "Formatting the reply",
  stopping: "Stopping",
};

/** The share of a limit from which the count is shown. */
const NEAR = 0.8;

interface Listener {
  edited(): void;
  queued(): void;
  stop(turn: Turn): void;
}

/** The message box. Nothing in it is ever disabled, so that it keeps the focus and the draft. */
export class Composer {
  private readonly box = byId("message", HTMLTextAreaElement);
  private readonly sendButton = byId("send", HTMLButtonElement);
  private readonly stopButton = byId("stop", HTMLButtonElement);
  private conversation?: Conversation;

  constructor(private readonly listener: Listener) {
    const form = byId("composer", HTMLFormElement);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit();
    });
    this.box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit();
    });
    this.box.addEventListener("input", () => {
      if (this.conversation) this.conversation.data.draft = this.box.value;
      listener.edited();
    });
    this.stopButton.addEventListener("click", () => {
      this.box.focus();
      if (this.conversation?.open) listener.stop(this.conversation.open);
    });
  }

  /** With no limits, there is no chat API to send to. */
  show(conversation: Conversation, limits: MessageLimits | undefined): void {
    this.conversation = conversation;
    const { open, data } = conversation;
    if (this.box.value !== data.draft) this.box.value = data.draft;
    const message = data.draft.trim();
    const size = limits && sizeOf(message, limits);
    const progress = open && progressOf(open);
    this.sendButton.ariaDisabled = String(!limits || message === "" || size?.isOver === true);
    this.stopButton.hidden = !open;
    this.box.ariaInvalid = String(size?.isOver === true);
    redraw(byId("count", HTMLElement), size, () => [size?.text]);
    redraw(byId("progress", HTMLElement), progress, () => [progress]);
    redraw(byId("queue", HTMLElement), [data.id, data.queue], () =>
      data.queue.map((text, index) => this.queued(text, () => data.queue.splice(index, 1))),
    );
  }

  private submit(): void {
    this.box.focus();
    if (!this.conversation || this.sendButton.ariaDisabled === "true") return;
    const { data, open } = this.conversation;
    data.queue.push(data.draft.trim());
    data.draft = "";
    if (!open) data.selected = undefined;
    this.listener.queued();
  }

  private queued(message: string, remove: () => void): HTMLElement {
    const onClick = () => {
      remove();
      this.box.focus();
      this.listener.edited();
    };
    return element(
      "li",
      {},
      element("span", { class: "quiet" }, "Queued"),
      element("bdi", {}, message),
      button("Remove", onClick, { class: "plain", "aria-label": `Remove ${excerpt(message)}` }),
    );
  }
}

function progressOf({ mark, progress }: Turn): string {
  if (mark === "paused") return "Waiting for your answer…";
  if (!progress) return "Sending…";
  return `${progress.step === "tool" ? `Calling ${progress.tool}` : DOING[progress.step]}…`;
}

/** The count against the first limit that the message is over, or else near. */
function sizeOf(message: string, { messageCharacters, messageBytes }: MessageLimits) {
  const sizes = [
    { unit: "characters", used: Array.from(message).length, max: messageCharacters },
    { unit: "bytes", used: new TextEncoder().encode(message).length, max: messageBytes },
  ];
  const size = sizes.find(({ used, max }) => used > max) ?? sizes.find(({ used, max }) => used >= max * NEAR);
  if (!size) return undefined;
  const { unit, used, max } = size;
  const advice = used > max ? `. Shorten it by ${figure(used - max)}.` : "";
  return { isOver: used > max, text: `${figure(used)} of ${figure(max)} ${unit}${advice}` };
}
