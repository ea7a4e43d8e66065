import type { Outcome } from "../../../functions/protocol/turn";
import { element } from "./dom";

export type Mark = Outcome | "reprompted" | "failed" | "running";

const TONES: Record<Mark, string> = {
  valid: "good",
  mended: "warn",
  refused: "warn",
  reprompted: "warn",
  fallback: "bad",
  failed: "bad",
  running: "busy",
};

const MEANINGS: Partial<Record<Mark, string>> = {
  mended: "Mended: the reply differs from what the model wrote.",
  refused: "Refused: the client got the refusal text.",
  fallback: "Fallback: the model gave no usable reply, so the client got a substitute.",
  failed: "Failed: the client got an error.",
};

/** The word carries the meaning. The colour only repeats it. */
export function badge(mark: Mark): HTMLElement {
  return element("span", { class: `badge ${TONES[mark]}` }, mark);
}

export function callout(mark: Mark, reasons: string[]): HTMLElement {
  return element(
    "div",
    { class: `callout ${TONES[mark]}` },
    element("strong", {}, MEANINGS[mark]),
    element("ul", {}, ...reasons.map((reason) => element("li", {}, reason))),
  );
}
