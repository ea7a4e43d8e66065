import { button, element, fill, redraw, type Child } from "../dom";
import { badge } from "../marks";
import type { Turn, TurnRequest } from "../state/turn";
import { PauseForm } from "./pause-form";
import { draftView, replyView } from "./reply";

/** A message longer than this scrolls inside its bubble. */
const LONG_MESSAGE = { characters: 400, lines: 8 };

export interface TurnActions {
  inspect(turn: Turn): void;
  answer(turn: Turn, answered: TurnRequest["answered"]): void;
  edited(): void;
}

/** A message, and the card below it that goes from a draft or a pause to the reply. */
export class TurnView {
  private readonly article: HTMLElement;
  private readonly card = element("div");
  private readonly marks = element("span", { class: "marks" });
  private readonly answers = element("ul", { class: "answers" });
  /** Not read out as it grows: the reply will be. */
  private readonly draft = element("div", { class: "content draft", "aria-live": "off" });
  private readonly result = element("div", { class: "content" });
  private form?: PauseForm;

  constructor(
    log: HTMLElement,
    private readonly turn: Turn,
    private readonly actions: TurnActions,
  ) {
    const name = `turn ${turn.data.number}`;
    const inspect = button("Timeline", () => actions.inspect(turn), {
      class: "plain",
      "aria-label": `Timeline of ${name}`,
    });
    const header = element("header", {}, this.marks, inspect);
    fill(this.card, [speaker("Agent"), header, this.answers, this.draft, this.result]);
    this.article = element("article", { "aria-label": name }, messageView(turn.data.message), this.card);
    log.append(this.article);
  }

  draw(selected: number | undefined): void {
    const { turn } = this;
    const { number, requests, draft, result } = turn.data;
    const remarks = remarksOn(turn);
    this.article.ariaCurrent = String(number === selected);
    this.card.className = result ? "card reply" : "card";
    redraw(this.marks, [turn.mark, remarks], () => [
      badge(turn.mark),
      ...remarks.caveats.map((caveat) => element("span", { class: "caveat warn" }, caveat)),
      remarks.author && element("span", { class: "quiet" }, remarks.author),
    ]);
    redraw(this.answers, requests.length, () =>
      requests.flatMap(({ answered = [] }) => answered.map(answerView)),
    );
    redraw(this.draft, draft, () => (draft ? draftView(draft) : []));
    redraw(this.result, result?.type, () => {
      if (result?.type === "reply") return replyView(result);
      return [result && element("p", { class: "text" }, result.message)];
    });
    this.drawPause();
  }

  private drawPause(): void {
    const { turn, actions } = this;
    const { pause } = turn.data;
    if (pause && pause !== this.form?.pause) {
      this.form?.element.remove();
      this.form = new PauseForm(pause, {
        edited: () => actions.edited(),
        answer: (answered) => actions.answer(turn, answered),
      });
      this.card.append(this.form.element);
    }
    this.form?.draw(turn.mark === "paused");
  }
}

/** Who wrote the reply, and which of the agent's checks it did not really pass. */
function remarksOn({ data: { served, result, draft }, mark, isScripted, events }: Turn) {
  if (result?.type === "error" && !draft) return { caveats: [] };
  const caveats = [
    ...(isScripted && served.hasPreProcessing && mark !== "refused" ? ["not screened"] : []),
    ...(served.guardrail === "not applied" ? ["guardrail not applied"] : []),
    ...events.fallbackModels.map((model) => `fallback model: ${model}`),
  ];
  if (mark === "refused" && events.isBlocked)
    return { caveats, author: "Blocked by the guardrail's local stub" };
  const isWritten = mark !== "refused" || events.modelSteps.length > 0;
  return { caveats, author: isScripted && isWritten && "Scripted by the stand-in model" };
}

function messageView(message: string): HTMLElement {
  const isLong = message.length > LONG_MESSAGE.characters || message.split("\n").length > LONG_MESSAGE.lines;
  const scrolls = isLong && { tabindex: "0" };
  return element("p", { class: "message text", dir: "auto", ...scrolls }, speaker("You"), message);
}

function answerView({ call, answer }: NonNullable<TurnRequest["answered"]>[number]): Child {
  const verb =
    "result" in answer ? "You gave a result for " : answer.approved ? "You approved " : "You denied ";
  const said = "result" in answer ? JSON.stringify(answer.result) : answer.reason;
  return element("li", {}, verb, element("code", {}, call.tool), said && element("bdi", {}, `: ${said}`));
}

function speaker(name: string): HTMLElement {
  return element("span", { class: "unseen" }, `${name}: `);
}
