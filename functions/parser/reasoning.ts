import { CODE_SPAN, unquoted } from "./tags";

export const REASONING_TAGS = "thinking|think|thought|reasoning|scratchpad";

/** A fence, a code span, a tag, or Mistral's `[THINK]`. */
export const TOKEN = `\`\`\`|${CODE_SPAN}|<(/?)(\\w+)(?:\\s[^<>]*)?>|\\[(/?)(THINK)\\]`;
const JSON_STRING = String.raw`"(?<=[{[:,]\s*")[^"\\]*(?:\\.[^"\\]*)*"(?=\s*[:,}\]])`;
const IS_REASONING = new RegExp(`^(${REASONING_TAGS})$`);

/** The result that a stage expects: the names of its tags, as a pattern, and whether it may be JSON. */
export interface Expected {
  tags: string;
  json?: boolean;
}

/**
 * Decides what is reasoning, for every stage, for drafts and for a fallback's text.
 *
 * Reasoning runs from an opening tag to its closing tag, or to the end. A closing tag with no opening makes
 * reasoning of all before it, since a template may open it for the model. A tag is only text inside a code span,
 * a JSON string, or a fenced block of the result.
 */
export class ReasoningReader {
  readonly thoughts: string[] = [];
  /** All else that the model wrote. */
  rest = "";
  /** Where in `rest` a result's tag begins, if no reasoning can have been open unseen before it. */
  resultAt?: number;
  /** Whether a tag may have been a word of the result, which then has a hole in it. */
  doubtful = false;
  /** Whether a closing tag came after such a result, and turned it into reasoning. */
  withdrawn = false;
  /** The names of the reasoning tags that are open, outermost first. */
  readonly open: string[] = [];

  private began?: "tag" | "json";
  private fenced = false;
  private last = "";
  private readonly tokens: RegExp;
  private readonly isResult: RegExp;

  constructor({ tags, json }: Expected) {
    this.tokens = new RegExp(json ? `${TOKEN}|${JSON_STRING}` : TOKEN, "gis");
    this.isResult = new RegExp(`^(${tags})$`);
  }

  /** Reads on, in text that does not end inside a token. Returns what it adds to `rest`. */
  read(text: string): string {
    let added = "";
    let position = 0;
    const pass = (end: number) => {
      const passed = text.slice(position, end);
      position = end;
      if (this.open.length > 0) return void this.thoughts.push((this.thoughts.pop() ?? "") + passed);
      this.rest += passed;
      this.last = passed.trimEnd().at(-1) ?? this.last;
      added += passed;
    };
    for (const match of text.matchAll(this.tokens)) {
      const name = (match[2] ?? match[4] ?? "").toLowerCase();
      const closing = (match[1] ?? match[3]) === "/";
      pass(match.index);
      if (IS_REASONING.test(name) && !this.fenced) {
        position += match[0].length;
        if (closing) this.close(name);
        else this.enter(name);
      } else if (this.open.length === 0) {
        if (match[0] === "```") this.fenced = this.began === "tag" && !this.fenced;
        else if (match[0].startsWith('"')) this.begin("json");
        else if (!closing && this.isResult.test(name)) this.begin("tag");
      }
    }
    pass(text.length);
    return added;
  }

  private begin(kind: "tag" | "json"): void {
    if (this.began) return;
    this.began = kind;
    this.doubtful = false;
    if (kind === "tag" && (this.thoughts.length > 0 || !this.last)) this.resultAt = this.rest.length;
  }

  private enter(name: string): void {
    if (this.open.length === 0) {
      this.thoughts.push("");
      // In the middle of a sentence, the tag may be what the sentence is about.
      this.doubtful ||= /[^.!?。>}\]`]/.test(this.last);
    }
    if (!this.open.includes(name)) this.open.push(name);
  }

  private close(name: string): void {
    // A name that is not open, at -1, closes the innermost.
    if (this.open.splice(this.open.indexOf(name)).length > 0) return;
    this.withdrawn ||= this.resultAt !== undefined;
    this.doubtful = this.began !== undefined || this.thoughts.length > 0;
    this.thoughts.push(this.rest);
    this.rest = this.last = "";
    this.began = undefined;
  }
}

/** A whole output, with its reasoning set aside. `unclosed` is reasoning that runs to the end. */
export function splitReasoning(output: string, expected: Expected) {
  const reader = new ReasoningReader(expected);
  reader.read(output);
  const thoughts = reader.thoughts.map((thought) => thought.trim());
  const rest = reader.rest.trim();
  const unclosed = reader.open.length > 0 ? thoughts.at(-1) : undefined;
  return {
    reasoning: thoughts.filter(Boolean).join("\n"),
    rest,
    unclosed,
    doubtful: reader.doubtful || reader.withdrawn || (unclosed !== undefined && !/[>}\]`]$/.test(rest)),
  };
}

/** Whether text for a reader, such as a reply's field, holds reasoning. One tag as a word of a sentence is none. */
export function holdsReasoning(text: string): boolean {
  if (!/[<[]/.test(text)) return false;
  const reader = new ReasoningReader({ tags: "text" });
  reader.read(`<text>${text}`);
  if (reader.thoughts.length === 0) return false;
  const marks = [
    ...unquoted(text).matchAll(new RegExp(`([^\\s.!?] )?[<[](/?)(?:${REASONING_TAGS})\\b`, "gi")),
  ];
  const opensAt = marks.findIndex((mark) => !mark[2]);
  return marks.some((mark, index) => !mark[1] || (mark[2] && opensAt >= 0 && opensAt < index));
}
