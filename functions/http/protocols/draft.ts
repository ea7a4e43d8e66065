import { randomUUID } from "node:crypto";

/** A protocol's events for a piece of text. */
export interface TextEvents {
  start(id: string): object[];
  append(id: string, text: string): object[];
  end(id: string): object[];
  /** Ends the text, and takes it back. */
  withdraw(id: string): object[];
}

/** The text that a client has been shown. These protocols can only append, and the reply is the authority. */
export class Draft {
  private shown?: { id: string; text: string };

  constructor(private readonly events: TextEvents) {}

  append(text: string): object[] {
    if (text === "") return [];
    const start = this.shown ? [] : this.events.start((this.shown = { id: randomUUID(), text: "" }).id);
    this.shown.text += text;
    return [...start, ...this.events.append(this.shown.id, text)];
  }

  withdraw(): object[] {
    return this.close((id) => this.events.withdraw(id));
  }

  /** Leaves the client with exactly this text. */
  settle(text: string): object[] {
    const withdrawn = text.startsWith(this.shown?.text ?? "") ? [] : this.withdraw();
    const rest = this.append(text.slice(this.shown?.text.length ?? 0));
    return [...withdrawn, ...rest, ...this.close((id) => this.events.end(id))];
  }

  private close(eventsFor: (id: string) => object[]): object[] {
    const events = this.shown ? eventsFor(this.shown.id) : [];
    this.shown = undefined;
    return events;
  }
}
