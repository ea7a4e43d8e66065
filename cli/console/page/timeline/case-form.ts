import { CASES_PATH, type CaseReceipt, type CaseRequest } from "../../messages";
import { block, element, fill, type Child } from "../dom";
import type { Turn } from "../state/turn";
import { excerpt } from "../wording";
import { caseRequestOf } from "./case-request";

/** Adds a turn, with those before it, to the project's eval cases. */
export function caseForm(turn: Turn, turns: Turn[]): HTMLElement {
  const name = element("input", { required: "", dir: "auto", value: excerpt(turn.data.message) });
  const said = element("div", { class: "part", "aria-live": "polite" });
  const form = element(
    "form",
    { class: "case" },
    element("label", {}, "Name of the case", name),
    element("button", {}, "Save the case"),
    said,
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    void save(caseRequestOf(name.value.trim(), turn, turns)).then((receipt) => {
      fill(said, receiptView(receipt, turn)).scrollIntoView({ block: "nearest" });
    });
  });
  return form;
}

async function save(request: CaseRequest): Promise<CaseReceipt> {
  try {
    const response = await fetch(CASES_PATH, { method: "POST", body: JSON.stringify(request) });
    return (await response.json()) as CaseReceipt;
  } catch {
    return { problem: "bedrock-stages dev did not answer. Start it, and save again." };
  }
}

function receiptView(receipt: CaseReceipt, { isScripted }: Turn): Child[] {
  const yaml = receipt.yaml && block(receipt.yaml);
  if ("problem" in receipt) return [element("p", { class: "problem" }, receipt.problem), yaml];
  const advice = `. It expects what the ${isScripted ? "stand-in" : "agent"} did, so change it to what should happen.`;
  return [element("p", {}, "Added to ", element("code", {}, receipt.file), advice), yaml];
}
