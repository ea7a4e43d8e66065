import { byId, element, swapIn } from "../dom";
import type { Conversation } from "../state/conversation";
import { TurnView, type TurnActions } from "./turn-view";

const HEADROOM_PX = 16;
const HINT = "Replies appear here as a client of the chat API gets them.";

/** The chat, as a client of the API sees it. */
export class Transcript {
  private readonly logs = new Map<Conversation, Log>();

  constructor(private readonly actions: TurnActions) {}

  show(conversation: Conversation): void {
    const log = this.logs.get(conversation) ?? new Log(this.actions);
    this.logs.set(conversation, log);
    swapIn(byId("transcript", HTMLElement), log.element);
    log.draw(conversation);
  }
}

/** One conversation's entries. It only grows, so a screen reader hears each entry once. */
class Log {
  readonly element = element("div", {
    class: "pane-body",
    role: "log",
    "aria-label": "Messages and replies",
    "data-hint": HINT,
    tabindex: "0",
  });
  private readonly views: TurnView[] = [];
  /** Where it last scrolled itself to, and how long it then was. */
  private placed = { top: 0, height: 0 };

  constructor(private readonly actions: TurnActions) {}

  draw({ entries, data }: Conversation): void {
    const log = this.element;
    const added = entries.slice(log.childElementCount);
    // Someone who has scrolled up is reading, and only a new entry moves them.
    const isFollowing = log.scrollTop >= Math.min(this.placed.top, log.scrollHeight - log.clientHeight) - 1;
    for (const entry of added) {
      if (typeof entry === "string") log.append(element("p", { class: "note" }, entry));
      else this.views.push(new TurnView(log, entry, this.actions));
    }
    for (const view of this.views) view.draw(data.selected);
    const hasGrown = log.scrollHeight - log.clientHeight !== this.placed.height;
    if (added.length > 0 || (isFollowing && hasGrown)) this.showLatest();
  }

  /** A long reply is read from its start, and a draft or a pause from its end. */
  private showLatest(): void {
    const log = this.element;
    const reply = log.querySelector<HTMLElement>(":scope > :last-child > .reply");
    const message = reply?.parentElement;
    // The message stays in view too, unless it would take the reply's room.
    const start =
      reply && message && reply.offsetTop - message.offsetTop < log.clientHeight / 3 ? message : reply;
    log.scrollTop = start ? start.offsetTop - HEADROOM_PX : log.scrollHeight;
    this.placed = { top: log.scrollTop, height: log.scrollHeight - log.clientHeight };
  }
}
