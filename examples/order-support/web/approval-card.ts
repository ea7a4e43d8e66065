import type { PausedCall } from "bedrock-stages/client";
import type { Line } from "../tools/orders";
import { element, find, fromTemplate } from "./elements";

/** Asks the customer about one call. It shows the arguments that will run, and not the model's account of them. */
export class ApprovalCard {
  readonly decision: Promise<boolean>;
  private readonly root = fromTemplate("approval");

  constructor(parent: HTMLElement, call: PausedCall) {
    const { title, details } = described(call);
    find("h3", this.root).textContent = title;
    find("ul", this.root).append(...details.map((detail) => element("li", detail)));
    this.decision = new Promise((resolve) => {
      find(".approve", this.root).onclick = () => (this.close("Approved"), resolve(true));
      find(".decline", this.root).onclick = () => (this.close("Declined"), resolve(false));
    });
    parent.append(this.root);
    // The card takes the focus, and not a button, so that a stray Enter approves nothing.
    this.root.focus();
  }

  /** Puts the verdict in place of the buttons, unless there is one already. */
  close(verdict: string): void {
    this.root.querySelector(".choices")?.replaceWith(element("p", verdict));
  }
}

function described({ tool, arguments: given }: PausedCall) {
  if (tool !== "refund") return { title: `Allow ${tool}?`, details: [JSON.stringify(given)] };
  const { orderId, lines } = given as { orderId: number; lines: Line[] };
  return {
    title: `Refund these from order ${orderId}?`,
    details: lines.map(({ sku, count }) => `${count} × ${sku}`),
  };
}
