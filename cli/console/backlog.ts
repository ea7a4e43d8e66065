/** Some thousands of ordinary turns. */
const MAX_CHARACTERS = 50_000_000;

/** The feed's messages so far, for a page that is loaded again. When full, it drops the oldest request whole. */
export class Backlog {
  private readonly byRequest = new Map<string, string[]>();
  private characters = 0;

  constructor(private readonly maxCharacters = MAX_CHARACTERS) {}

  get messages(): string[] {
    return [...this.byRequest.values()].flat();
  }

  add(requestId: string, message: string): void {
    const earlier = this.byRequest.get(requestId) ?? [];
    earlier.push(message);
    this.byRequest.set(requestId, earlier);
    this.characters += message.length;
    for (const [oldest, messages] of this.byRequest) {
      if (this.characters <= this.maxCharacters || oldest === requestId) return;
      this.byRequest.delete(oldest);
      for (const { length } of messages) this.characters -= length;
    }
  }
}
