import type { DraftFrame } from "../functions/chat/frames";

/** Some of a value's fields. The last text or list among them may be unfinished. */
export type PartialReply<Reply> = Reply extends (infer Item)[]
  ? PartialReply<Item>[]
  : Reply extends object
    ? { [Field in keyof Reply]?: PartialReply<Reply[Field]> }
    : Reply;

/** Any of these turns streaming on. What they are given is a draft: show the reply in its place at the end. */
export interface DraftHandlers<Reply = unknown> {
  /** Text to append to the draft. */
  onDelta?: (text: string) => void;
  /** The reply's fields so far. */
  onPartial?(reply: PartialReply<Reply>): void;
  /** Discard the draft. */
  onReset?: () => void;
}

export function wantsDrafts(handlers: DraftHandlers): boolean {
  return (["onDelta", "onPartial", "onReset"] as const).some((name) => typeof handlers[name] === "function");
}

/**
 * What one request's handlers have been shown. On a new connection the server resets the draft and sends it
 * again. When that only extends the text, the handlers get the new part and no reset.
 */
export class Draft {
  private text = "";
  private shown = false;
  private reconnected = false;
  private resetHeld = false;

  /** @param joinedLate This connection has had the draft's start, so the rest would make no sense. */
  constructor(
    private readonly handlers: DraftHandlers,
    private joinedLate: boolean,
  ) {}

  connectionLost(): void {
    this.reconnected = true;
    this.joinedLate = false;
  }

  read(frame: DraftFrame): void {
    const { reconnected } = this;
    this.reconnected = false;
    if (frame.type === "reset") {
      if (reconnected) this.resetHeld = true;
      else this.discard();
      this.joinedLate = false;
      return;
    }
    if (this.joinedLate) return;
    const repeats = this.resetHeld && frame.type === "delta" && frame.text.startsWith(this.text);
    if (!repeats) this.applyHeldReset();
    this.resetHeld = false;
    this.shown = true;
    if (frame.type === "partial") return this.handlers.onPartial?.(frame.reply);
    const text = repeats ? frame.text.slice(this.text.length) : frame.text;
    this.text += text;
    if (text !== "") this.handlers.onDelta?.(text);
  }

  /** Any other frame shows that the draft is not being sent again. */
  applyHeldReset(): void {
    if (this.resetHeld) this.discard();
  }

  discard(): void {
    const { shown } = this;
    this.text = "";
    this.shown = this.resetHeld = false;
    if (shown) this.handlers.onReset?.();
  }
}
