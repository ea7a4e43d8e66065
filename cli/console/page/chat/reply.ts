import { isRecord } from "../../../../bedrock/json";
import type { Citation, ReplyFrame } from "../../../../client";
import { element, fill, labelled, type Child } from "../dom";

/** Deeper values are shown as JSON, since nested boxes would leave them no room. */
const MAX_DEPTH = 4;

/** Draws a reply of any schema: its conversational text, then each other field by its shape. */
export function replyView({ reply, text, citations }: ReplyFrame): Child[] {
  return [...draftView({ text, partial: reply }), citations.length > 0 && sources(citations)];
}

/** The same for a reply's text and fields so far. */
export function draftView({ text, partial = text }: { text: string; partial?: unknown }): Child[] {
  return [
    text && element("p", { class: "text", dir: "auto" }, text),
    isRecord(partial) ? fields(withoutText(partial, text), 0) : partial !== text && valueView(partial, 0),
  ];
}

function withoutText(reply: Record<string, unknown>, text: string): [string, unknown][] {
  const entries = Object.entries(reply);
  const shown = reply.message === text ? "message" : entries.find(([, value]) => value === text)?.[0];
  return entries.filter(([name]) => name !== shown);
}

function fields(entries: [string, unknown][], depth: number): Child {
  const rows = entries.map(([name, value]) => {
    const row = labelled(name, valueView(value, depth + 1));
    row.classList.toggle("wide", isNested(value));
    return row;
  });
  return rows.length > 0 && fill(element("dl", { class: "fields" }), rows);
}

function isNested(value: unknown): value is object {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

function valueView(value: unknown, depth: number): Child {
  if (typeof value === "string" && value !== "")
    return link(value) ?? element("bdi", { class: "text" }, value);
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  if (!isNested(value)) return element("span", { class: "quiet" }, value === null ? "null" : "empty");
  if (depth > MAX_DEPTH) return element("code", {}, JSON.stringify(value));
  if (!Array.isArray(value)) return fields(Object.entries(value), depth);
  const items = value.map((item) => element("li", {}, valueView(item, depth + 1)));
  return fill(element("ul", { class: value.some(isRecord) ? "cards" : "items" }), items);
}

/** Only a whole http or https address. The text is the parsed address, so it shows where the link leads. */
function link(text: string): HTMLElement | undefined {
  if (!/^https?:\/\/\S+$/i.test(text) || !URL.canParse(text)) return undefined;
  const { href, username, password } = new URL(text);
  if (username || password) return undefined;
  return element("a", { href, target: "_blank", rel: "noopener noreferrer" }, href);
}

function sources(citations: Citation[]): HTMLElement {
  const passages = citations.flatMap((citation) => citation.sources);
  return element("details", {}, element("summary", {}, "Cited passages"), valueView(passages, 1));
}
