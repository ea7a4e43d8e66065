import type { Served, Status } from "../messages";
import { block, byId, element, labelled, redraw, type Child } from "./dom";
import { badge } from "./marks";

interface Standing {
  status?: Status;
  isLost: boolean;
  isStored: boolean;
}

/** What is being served, how it differs from AWS, and what stands in the way. */
export function showHeader(standing: Standing): void {
  const { status, isLost, isStored } = standing;
  const draw = (id: string, data: unknown, render: () => Child[]) =>
    redraw(byId(id, HTMLElement), data, render);
  draw("problems", [isLost, isStored, status?.failure, status?.chatUrl], () => problemsOf(standing));
  if (!status) return;
  const { served, notes } = status;
  const isDeploying = status.isReloading && !isLost;
  document.title = `${served.agent} · bedrock-stages`;
  byId("stand-in", HTMLElement).hidden = !served.model.isStandIn;
  draw("facts", served, () => factsOf(served));
  draw("notes", notes, () => notes.map((note) => element("li", {}, note)));
  draw("reloading", isDeploying, () => [isDeploying && "Deploying an edit…"]);
}

function factsOf({ stack, agent, runtime, model, caller, guardrail, hasPreProcessing }: Served): Child[] {
  return [
    labelled("Stack", `${stack}, on this machine`),
    labelled("Agent", `${agent} (${runtime})`),
    labelled("Model", model.isStandIn ? "stand-in" : model.label),
    labelled("Caller", caller.id),
    hasPreProcessing && model.isStandIn && labelled("Messages", badge("not screened")),
    guardrail && labelled("Guardrail", guardrail === "imitated" ? "a local stub" : badge(guardrail)),
  ];
}

function problemsOf({ status, isLost, isStored }: Standing): Child[] {
  if (isLost) {
    const cause = status?.isReloading
      ? "Waiting for bedrock-stages dev to reload."
      : "bedrock-stages dev has stopped. Start it again, and this page carries on.";
    return [problem("Not connected.", cause)];
  }
  if (!status) return [];
  return [
    status.failure !== undefined &&
      problem(
        "The edit was not deployed.",
        "The last good deployment is still served.",
        block(status.failure),
      ),
    status.chatUrl === undefined &&
      problem(
        `No ChatApi serves ${status.served.agent}.`,
        "The console talks through one. Add ",
        element("code", {}, 'new ChatApi("chat", { agent })'),
        " to the program.",
      ),
    !isStored &&
      problem("This tab's storage is full.", "A reload would lose the latest turns. Carry on in a new tab."),
  ];
}

function problem(headline: string, ...rest: Child[]): HTMLElement {
  return element("div", { class: "banner bad" }, element("strong", {}, headline), " ", ...rest);
}
