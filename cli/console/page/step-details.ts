import { isRecord, tryParseJson } from "../../../bedrock/json";
import { decodeOutput } from "../../../functions/parser/output";
import type { ModelStep, Step, ToolStep } from "../../../functions/protocol/timeline";
import { element, type Child } from "./dom";

/** What a step opens to. */
export function stepDetails(step: Step, scripted: boolean): Child[] {
  return step.kind === "model" ? modelDetails(step, scripted) : toolDetails(step);
}

function modelDetails({ prompt, rawOutput, parsed, model }: ModelStep, scripted: boolean): Child[] {
  const asked = part("Rendered prompt", model && `meant for ${model}`, ...promptView(prompt));
  if (rawOutput === undefined) return [asked];
  const { text, reasoning, toolCalls, stopReason } = decodeOutput(rawOutput);
  const calls = toolCalls.map(({ name, input }) => `${name} ${JSON.stringify(input)}`);
  const said = [reasoning, text, ...calls].filter((each) => each !== "").join("\n\n");
  return [
    asked,
    part(
      "Raw output",
      [scripted && "from the stand-in", stopReason && `stop reason: ${stopReason}`]
        .filter(Boolean)
        .join(" · "),
      block(said),
      said !== rawOutput && asTraced(rawOutput),
    ),
    part("Parsed result", undefined, parsedView(parsed)),
  ];
}

/** The formatter's result is one text, often of JSON, which a second round of escapes would bury. */
function parsedView(parsed: ModelStep["parsed"]): HTMLElement {
  const { text, ...rest } = parsed;
  return typeof text === "string" && Object.keys(rest).length === 0 ? block(text) : jsonBlock(parsed);
}

function toolDetails(step: ToolStep): Child[] {
  const { result } = step;
  const json = tryParseJson(result ?? "");
  const returned =
    result === undefined
      ? [element("p", { class: "quiet" }, "The trace shows no result.")]
      : typeof json === "object"
        ? [jsonBlock(json), asTraced(result)]
        : [block(result)];
  return [part("Arguments", undefined, jsonBlock(step.arguments)), part("Result", undefined, ...returned)];
}

/** A trace holds a prompt with roles as one line of JSON, which nobody can read. */
function promptView(prompt: string): Child[] {
  const json = tryParseJson(prompt);
  if (!isRecord(json) || !Array.isArray(json.messages)) return [block(prompt)];
  const messages = [{ role: "system", content: json.system }, ...json.messages.filter(isRecord)];
  const lines = messages.flatMap(({ role, content }) =>
    content ? [element("b", {}, textOf(role)), `${textOf(content)}\n`] : [],
  );
  return [block(...lines), asTraced(prompt)];
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

export function part(title: string, remark: string | undefined, ...content: Child[]): HTMLElement {
  const aside = remark && element("span", { class: "quiet" }, remark);
  return element("div", { class: "part" }, element("h4", {}, title, " ", aside), ...content);
}

export function jsonBlock(value: unknown): HTMLElement {
  return block(JSON.stringify(value, null, 2));
}

/** It scrolls, so the keyboard must be able to reach it. */
function block(...content: Child[]): HTMLElement {
  return element("pre", { tabindex: "0" }, ...content);
}

function asTraced(text: string): HTMLElement {
  return element("details", {}, element("summary", {}, "As traced"), block(text));
}
