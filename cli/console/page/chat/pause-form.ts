import { tryParseJson } from "../../../../bedrock/json";
import type { Answer, PausedCall } from "../../../../client";
import { block, button, element, redraw } from "../dom";
import type { Pause, TurnRequest } from "../state/turn";

interface Listener {
  edited(): void;
  answer(answered: TurnRequest["answered"]): void;
}

/** Asks about each call that a turn waits for. The answers go together, once every call has one. */
export class PauseForm {
  readonly element: HTMLElement;
  private readonly problem = element("p", { class: "problem" });
  /** Each reads its call's fields when the answers are sent, so that a late edit counts. */
  private readonly choices = new Map<PausedCall, { button: HTMLElement; read: () => Answer | undefined }>();

  constructor(
    readonly pause: Pause,
    private readonly listener: Listener,
  ) {
    const several = pause.calls.length > 1 ? "Nothing is sent until each call has an answer. " : "";
    const lapse = `${several}The pause lapses at ${new Date(pause.expiresAt).toLocaleString()}.`;
    const calls = pause.calls.map((call) => this.callView(call));
    const footer = element("p", { class: "quiet" }, lapse);
    this.element = element("div", { class: "pause" }, ...calls, this.problem, footer);
  }

  draw(isOpen: boolean): void {
    this.element.hidden = !isOpen;
    redraw(this.problem, this.pause.problem, () => [this.pause.problem]);
    const chosen = [...this.choices.values()].map((choice) => choice.button);
    for (const each of this.element.querySelectorAll("button"))
      each.ariaPressed = String(chosen.includes(each));
  }

  private callView(call: PausedCall): HTMLElement {
    const { id, tool, needs } = call;
    const isApproval = needs === "approval";
    const typed = (name: string) => this.pause.typed[`${name} ${id}`]?.trim() ?? "";
    const deny = () => ({ id, approved: false, reason: typed("reason") || undefined });
    const giveResult = () => {
      const result = tryParseJson(typed("result"));
      if (result !== undefined) return { id, result };
      this.pause.problem = `The result for ${tool} is not JSON. Put plain text in double quotes.`;
      return undefined;
    };
    return element(
      "fieldset",
      {},
      element(
        "legend",
        {},
        element("code", {}, tool),
        isApproval ? " needs your approval" : " needs a result from the client",
      ),
      block(visibleJson(call.arguments)),
      !isApproval && this.field("textarea", "Result, as JSON", `result ${id}`),
      this.field("input", "Reason, if you deny it (optional)", `reason ${id}`),
      element(
        "div",
        { class: "buttons" },
        isApproval
          ? this.choice(call, "Approve", () => ({ id, approved: true }))
          : this.choice(call, "Give the result", giveResult),
        this.choice(call, "Deny", deny),
      ),
    );
  }

  private field(tag: "input" | "textarea", label: string, key: string): HTMLElement {
    const field = element(tag, { dir: "auto" });
    field.value = this.pause.typed[key] ?? "";
    field.addEventListener("input", () => {
      this.pause.typed[key] = field.value;
      this.listener.edited();
    });
    return element("label", {}, label, field);
  }

  private choice(call: PausedCall, label: string, read: () => Answer | undefined): HTMLElement {
    const made = button(label, () => {
      this.choices.set(call, { button: made, read });
      this.submit();
    });
    return made;
  }

  private submit(): void {
    this.pause.problem = undefined;
    const answered = this.pause.calls.flatMap((call) => {
      const answer = this.choices.get(call)?.read();
      if (!answer) this.choices.delete(call);
      return answer ? { call, answer } : [];
    });
    if (answered.length === this.pause.calls.length) {
      this.choices.clear();
      this.listener.answer(answered);
    } else this.listener.edited();
  }
}

/** A character that is invisible, or that reorders its neighbours, could hide what is being approved. */
function visibleJson(value: unknown): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, null, 2).replace(/\p{Cf}/gu, (found) => found.split("").map(escape).join(""));
}
