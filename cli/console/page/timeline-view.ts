import type { Step } from "../../../functions/protocol/timeline";
import { byId, element, fill, labelled, type Child } from "./dom";
import { gistOf } from "./gist";
import { badge, callout, type Mark } from "./marks";
import { jsonBlock, part, stepDetails } from "./step-details";
import type { Turn } from "./turn";

const KINDS = { tool: "tool", knowledgeBase: "knowledge base" };

/** The selected turn's steps. Rows are redrawn in place, so that one stays open and focused as others come. */
export class TimelineView {
  private readonly overview = byId("overview", HTMLElement);
  private readonly hint = [...this.overview.childNodes];
  private readonly list = byId("steps", HTMLElement);
  private rows: Row[] = [];
  private turn?: Turn;

  show(turn: Turn | undefined): void {
    if (turn === this.turn) return;
    this.turn = turn;
    this.rows = [];
    this.list.replaceChildren();
    fill(this.overview, this.hint);
    if (turn) this.update(turn);
  }

  focus(): void {
    byId("timeline-heading", HTMLElement).focus();
  }

  /** Does nothing unless the turn is the one shown. */
  update(turn: Turn): void {
    if (turn !== this.turn) return;
    fill(this.overview, overviewOf(turn));
    for (const [index, step] of turn.steps.entries()) {
      const mark = turn.markOf(step);
      this.row(index, step.kind).draw([step, mark], () => [
        stepHeading(step, mark, turn),
        stepDetails(step, turn.scripted),
      ]);
    }
    const { result } = turn;
    if (!result || result instanceof Error) return;
    this.row(turn.steps.length, "reply").draw(result, () => [
      [element("span", { class: "name" }, "Reply"), " ", badge(result.outcome)],
      [part("As the client got it", undefined, jsonBlock(result.reply))],
    ]);
  }

  private row(index: number, kind: string): Row {
    return (this.rows[index] ??= new Row(this.list, kind));
  }
}

class Row {
  private readonly summary = element("summary");
  private readonly body = element("div", { class: "step-body" });
  private drawn?: string;

  constructor(list: HTMLElement, kind: string) {
    list.append(element("li", { "data-kind": kind }, element("details", {}, this.summary, this.body)));
  }

  draw(data: unknown, render: () => [heading: Child[], details: Child[]]): void {
    const json = JSON.stringify(data);
    if (json === this.drawn) return;
    this.drawn = json;
    const [heading, details] = render();
    fill(this.summary, heading);
    fill(this.body, details);
  }
}

function overviewOf(turn: Turn): Child[] {
  const { steps, mark, reasons } = turn;
  const calls = steps.filter((step) => step.kind === "model");
  const total = (numbers: number[]) => numbers.reduce((sum, each) => sum + each, 0);
  const used = tokens(
    total(calls.map(({ inputTokens }) => inputTokens)),
    total(calls.map(({ outputTokens }) => outputTokens)),
  );
  return [
    element("h3", {}, `Turn ${turn.number} `, element("bdi", { class: "quiet" }, turn.message)),
    element(
      "dl",
      { class: "totals" },
      labelled("Model calls", String(calls.length)),
      labelled("Tool calls", String(steps.length - calls.length)),
      labelled(turn.scripted ? "Tokens (estimated)" : "Tokens", used),
      labelled("Time in steps", milliseconds(total(steps.map(({ ms }) => ms)))),
    ),
    mark !== "running" && mark !== "valid" && callout(mark, reasons),
  ];
}

function stepHeading(step: Step, mark: Mark | undefined, { scripted }: Turn): Child[] {
  const isModel = step.kind === "model";
  const used = isModel
    ? `${scripted ? "~" : ""}${tokens(step.inputTokens, step.outputTokens)} tokens · `
    : "";
  const isOver = (isModel ? step.rawOutput : step.result) !== undefined;
  const gist = gistOf(step);
  return [
    element("span", { class: "name" }, isModel ? step.stage : step.name),
    " ",
    !isModel && element("span", { class: "kind" }, KINDS[step.kind]),
    mark && badge(mark),
    " ",
    isOver && element("span", { class: "measures" }, used + milliseconds(step.ms)),
    " ",
    gist && element("bdi", { class: "gist" }, gist),
  ];
}

function tokens(input: number, output: number): string {
  return `${input.toLocaleString("en-US")} in, ${output.toLocaleString("en-US")} out`;
}

function milliseconds(ms: number): string {
  return `${Math.round(ms).toLocaleString("en-US")} ms`;
}
