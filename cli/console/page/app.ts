import type { FeedMessage, Status } from "../messages";
import { Composer } from "./chat/composer";
import { ConversationPicker } from "./chat/conversation-picker";
import { Transcript } from "./chat/transcript";
import { byId } from "./dom";
import { showHeader } from "./header";
import { Conversations } from "./state/conversations";
import { DEV_STOPPED } from "./state/requests";
import { Sender } from "./state/sender";
import type { Turn } from "./state/turn";
import { TimelineView } from "./timeline/timeline-view";

/** Joins the feed and the conversations to the views. */
export class App {
  private status?: Status;
  private isLost = false;
  private frame?: number;
  private readonly conversations = new Conversations();
  private readonly sender = new Sender(this.conversations, {
    changed: () => this.changed(),
    drafted: () => this.drawSoon(),
  });
  private readonly picker = new ConversationPicker(this.conversations, () => this.sender.advance());
  private readonly timeline = new TimelineView((turn) => this.select(turn));
  private readonly composer = new Composer({
    edited: () => this.changed(),
    queued: () => this.sender.advance(),
    stop: (turn) => this.sender.stop(turn),
  });
  private readonly transcript = new Transcript({
    edited: () => this.changed(),
    inspect: (turn) => {
      this.select(turn);
      turnTo("timeline", "timeline-heading");
    },
    answer: (turn, answered) => {
      this.sender.answer(turn, answered);
      turnTo("chat", "message");
    },
  });

  constructor() {
    byId("back", HTMLElement).addEventListener("click", () => turnTo("chat", "message"));
    byId("new", HTMLElement).addEventListener("click", () => {
      this.conversations.showNew();
      this.sender.advance();
      turnTo("chat", "message");
    });
    this.draw();
  }

  receive(message: FeedMessage): void {
    if (message.type === "status") {
      this.status = message;
      this.isLost = false;
      this.sender.connect(message);
    } else if (this.conversations.turnOf(message.requestId)?.events.add(message)) this.drawSoon();
  }

  lost(isRefused: boolean): void {
    this.isLost = true;
    if (isRefused && !this.status?.isReloading) this.sender.disconnect(DEV_STOPPED);
    this.changed();
  }

  private select(turn: Turn): void {
    this.conversations.shown.data.selected = turn.data.number;
    this.changed();
  }

  private changed(): void {
    this.conversations.store();
    this.draw();
  }

  /** Events and drafts can come faster than a screen is painted. */
  private drawSoon(): void {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = undefined;
      this.draw();
    });
  }

  private draw(): void {
    const { status, isLost } = this;
    const { shown, isStored } = this.conversations;
    showHeader({ status, isLost, isStored });
    this.picker.draw();
    this.composer.show(shown, isLost || !status?.chatUrl ? undefined : status.served.limits);
    this.transcript.show(shown);
    this.timeline.show(shown);
  }
}

/** A narrow window has room for one pane. */
function turnTo(pane: "chat" | "timeline", focusId: string): void {
  document.body.dataset.pane = pane;
  byId(focusId, HTMLElement).focus();
}
