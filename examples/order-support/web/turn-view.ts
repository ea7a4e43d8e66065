import type { PausedCall, Progress } from "bedrock-stages/client";
import type { Reply } from "../index";
import { ApprovalCard } from "./approval-card";
import { element, find, fromTemplate } from "./elements";

const ACTIVITIES: Record<string, string> = {
  findOrder: "Looking up the order…",
  refund: "Refunding…",
  search_articles: "Searching the help centre…",
};

/** One message and all that answers it. */
export class TurnView {
  private readonly root = fromTemplate("turn");
  private readonly answer = find(".answer", this.root);
  private readonly status = find(".status", this.root);
  private approval?: ApprovalCard;

  constructor(log: HTMLElement, message: string) {
    find(".question", this.root).textContent = message;
    this.status.textContent = "Sending…";
    log.append(this.root);
    this.root.scrollIntoView();
  }

  showProgress(progress: Progress): void {
    if (progress.step === "tool") this.status.textContent = ACTIVITIES[progress.tool] ?? "Working…";
    else if (progress.step !== "postProcessing") this.status.textContent = "Thinking…";
  }

  appendDraft(text: string): void {
    // A screen reader waits for the whole reply.
    this.answer.ariaBusy = "true";
    this.status.textContent = "";
    this.answer.append(text);
  }

  discardDraft(): void {
    this.answer.replaceChildren();
  }

  askApproval(call: PausedCall): Promise<boolean> {
    this.status.textContent = "";
    this.approval = new ApprovalCard(find(".approvals", this.root), call);
    return this.approval.decision;
  }

  /** The reply takes the draft's place: only it has passed the contract. */
  showReply({ message, orders }: Reply): void {
    const cards = orders.map(({ orderId, status }) =>
      element("li", element("strong", `Order ${orderId}`), element("span", status)),
    );
    find(".orders", this.root).replaceChildren(...cards);
    this.end(message, "");
  }

  showFailure(reason: string): void {
    this.approval?.close("Not answered");
    this.status.classList.add("failed");
    this.end("", reason);
  }

  private end(answer: string, status: string): void {
    this.answer.textContent = answer;
    this.answer.ariaBusy = "false";
    this.status.textContent = status;
  }
}
