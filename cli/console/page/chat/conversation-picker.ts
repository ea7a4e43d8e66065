import { button, byId, redraw, showOptions } from "../dom";
import type { Conversation } from "../state/conversation";
import type { Conversations } from "../state/conversations";
import { excerpt } from "../wording";

/** Reopens a conversation, and points to any that needs attention. */
export class ConversationPicker {
  private readonly select = byId("conversation", HTMLSelectElement);

  constructor(
    private readonly conversations: Conversations,
    private readonly onOpen: () => void,
  ) {
    this.select.addEventListener("change", () => this.open(this.select.selectedIndex));
  }

  draw(): void {
    const { all, shown } = this.conversations;
    showOptions(this.select, all.map(titleOf), all.indexOf(shown));
    const news = all.map(
      ({ data, open }) =>
        data.hasNews && (open?.mark === "paused" ? "waits for an answer" : "has a failed turn"),
    );
    redraw(byId("elsewhere", HTMLElement), news, () =>
      news.map((text, index) => {
        const open = () => {
          this.open(index);
          this.select.focus();
        };
        return text && button(`Conversation ${index + 1} ${text}. Open it`, open, { class: "warn" });
      }),
    );
  }

  private open(index: number): void {
    const conversation = this.conversations.all[index];
    if (conversation) this.conversations.show(conversation);
    this.onOpen();
  }
}

function titleOf({ turns: [first], open }: Conversation, index: number): string {
  const title = first ? excerpt(first.data.message) : "No messages yet";
  return `${index + 1}. ${open ? `(${open.mark}) ` : ""}${title}`;
}
