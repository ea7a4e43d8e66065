import { Conversation, type ConversationData } from "./conversation";
import type { Turn } from "./turn";

/** Change the number when what is stored changes its shape. */
const KEY = "bedrock-stages console 1";

interface Stored {
  deploymentId?: string;
  shown: number;
  all: ConversationData[];
}

/** This tab's conversations. They outlast a reload of the page, and of the stack. */
export class Conversations {
  readonly all: Conversation[];
  shown: Conversation;
  /** The deployment that knows them. */
  deploymentId?: string;
  isStored = true;

  constructor() {
    const stored = JSON.parse(sessionStorage.getItem(KEY) ?? "null") as Stored | null;
    this.deploymentId = stored?.deploymentId;
    this.all = stored?.all.map((each) => new Conversation(each)) ?? [];
    this.shown = this.all[stored?.shown ?? 0] ?? this.add();
  }

  turnOf(requestId: string): Turn | undefined {
    const turns = this.all.flatMap((conversation) => conversation.turns);
    return turns.findLast(({ data }) => data.requests.some(({ id }) => id === requestId));
  }

  show(conversation: Conversation): void {
    this.shown = conversation;
    conversation.data.isLeft = conversation.data.hasNews = false;
  }

  showNew(): void {
    this.shown.data.isLeft = true;
    this.show(this.all.find(({ turns }) => turns.length === 0) ?? this.add());
  }

  store(): void {
    const { deploymentId, all, shown } = this;
    try {
      sessionStorage.setItem(KEY, JSON.stringify({ deploymentId, all, shown: all.indexOf(shown) }));
      this.isStored = true;
    } catch {
      this.isStored = false;
    }
  }

  private add(): Conversation {
    const conversation = new Conversation();
    this.all.push(conversation);
    return conversation;
  }
}
