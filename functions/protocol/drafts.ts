import { isDeepStrictEqual } from "node:util";
import type { Emit } from "./events";
import type { TurnEnd } from "./turn";

/** What the contract lets a client see before the reply. */
export interface DraftRules {
  /** Whether the reply's text is an answer as it stands: always, only where no formatter rewrites it, or never. */
  textIsAnswer: "always" | "unformatted" | "never";
  /** Whether a hook could still change that text. */
  reviewsText: boolean;
  /** The fields so far in the formatter's output. Unset when those may not be shown. */
  partialOf?: (output: string, context: { answer: string; prefill?: string }) => unknown;
}

/** What one client has been shown of a reply that is still being written. */
export class Drafts {
  private text = "";
  private fields: unknown;

  constructor(
    private readonly emit: Emit,
    readonly rules: DraftRules,
  ) {}

  /** Whether ORCHESTRATION's answer may be sent ahead of the reply. */
  showsAnswer({ mayBeFormatted }: { mayBeFormatted: boolean }): boolean {
    const { textIsAnswer, reviewsText } = this.rules;
    return !reviewsText && (textIsAnswer === "always" || (textIsAnswer === "unformatted" && !mayBeFormatted));
  }

  /** Makes the draft this text: by adding to it where that will do, and otherwise by beginning again. */
  show(text: string): void {
    if (!text.startsWith(this.text)) this.withdraw();
    this.append(text.slice(this.text.length));
  }

  append(text: string): void {
    if (text === "") return;
    this.text += text;
    this.emit({ type: "delta", text });
  }

  showFields(reply: unknown): void {
    if (reply === undefined || isDeepStrictEqual(reply, this.fields)) return;
    this.fields = reply;
    this.emit({ type: "partial", reply });
  }

  /** A reset discards the text too, so that is sent again. */
  withdrawFields(): void {
    if (this.fields === undefined) return;
    const { text } = this;
    this.withdraw();
    this.append(text);
  }

  withdraw(): void {
    if (this.text !== "" || this.fields !== undefined) this.emit({ type: "reset" });
    this.text = "";
    this.fields = undefined;
  }

  /** Leaves the client with a draft that agrees with the turn's end, or with none. */
  close(end: TurnEnd): void {
    if (end.type === "reply" && (end.outcome === "valid" || end.outcome === "mended")) {
      if (this.rules.textIsAnswer !== "never") this.show(end.text);
    } else if (end.type === "reply" && end.text === this.text) this.withdrawFields();
    else this.withdraw();
  }
}
