import { isRecord } from "../../bedrock/json";
import { printable, styled } from "../report/terminal";

/** Writes a reply's text as it arrives. What is on a terminal cannot be taken back, so a withdrawal is said. */
export class DraftLine {
  private text = "";
  private isOpen = false;

  append(piece: string): void {
    if (!this.isOpen) process.stdout.write(styled("dim", "  Draft: "));
    this.isOpen = true;
    this.text += piece;
    process.stdout.write(printable(piece).replaceAll("\n", "\n  "));
  }

  /** Of the formatter's fields, only the conversational text is worth watching. */
  showFields(reply: unknown): void {
    const message = isRecord(reply) ? reply.message : undefined;
    if (typeof message === "string" && message.length > this.text.length && message.startsWith(this.text)) {
      this.append(message.slice(this.text.length));
    }
  }

  withdraw(): void {
    this.endLine();
    if (this.text !== "") console.log(styled("dim", "  That draft was withdrawn."));
    this.text = "";
  }

  endLine(): void {
    if (this.isOpen) console.log();
    this.isOpen = false;
  }
}
