/** A stretch of text that sets out to be a JSON object or array. It may still not parse. */
export interface JsonSpan {
  json: string;
  /** False when its brackets never balance, as in output that was cut off. It then runs to the text's end. */
  closed: boolean;
  depth: number;
  start: number;
  end: number;
}

/** A prefill of `{` leaves the output to begin with its first key. */
const AFTER_PREFILL = /^\s*"\w+"\s*:\s*["[{\d]/;
/** `{name}` and `[1]` in prose do not count. */
const START = /\{\s*(?:["'“]|\w+\s*:|\/[/*]|$)|\[\s*(?:[{"]|$)|\{(?<=^\s*\{)/g;
/** A bracket, or a string, in which brackets mean nothing. An apostrophe opens one only where a value can begin. */
const TOKEN = /[{}[\]]|"[^"\\]*(?:\\.[^"\\]*)*"?|'(?<=[{[,:]\s*')[^'\\]*(?:\\.[^'\\]*)*'?/gs;
/** More members, or a second ending, after the last brace: a stray brace or quote closed the object too early. */
const CONTINUES = /(?:^|["\]}])\s*,\s*"\w+"\s*:|"\s*\}/;

/** The outermost spans, in order, in one pass. */
export function jsonSpans(text: string): JsonSpan[] {
  if (AFTER_PREFILL.test(text)) {
    return jsonSpans(`{${text}`).map((span) => ({
      ...span,
      start: Math.max(span.start - 1, 0),
      end: span.end - 1,
    }));
  }
  const spans: JsonSpan[] = [];
  const starts = new RegExp(START);
  for (let next = starts.exec(text); next;) {
    const span = spanAt(text, next.index);
    starts.lastIndex = span.end;
    next = starts.exec(text);
    if (CONTINUES.test(text.slice(span.end, next?.index))) {
      return [...spans, { ...span, json: text.slice(span.start), closed: false, end: text.length }];
    }
    spans.push(span);
  }
  return spans;
}

/** A text that is meant to be one JSON value and nothing else. */
export function wholeSpan(json: string): JsonSpan {
  if (!/^[[{]/.test(json)) return { json, closed: true, depth: 0, start: 0, end: json.length };
  const span = spanAt(json, 0);
  return { ...span, closed: span.closed && span.end === json.length };
}

/** Each bracket and string from `start` on, with how many brackets are open after it. */
export function* jsonTokens(
  text: string,
  start = 0,
): Generator<{ token: string; end: number; depth: number }> {
  const tokens = new RegExp(TOKEN);
  tokens.lastIndex = start;
  let depth = 0;
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token] = match;
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    yield { token, end: tokens.lastIndex, depth };
  }
}

function spanAt(text: string, start: number): JsonSpan {
  let deepest = 0;
  for (const { end, depth } of jsonTokens(text, start)) {
    deepest = Math.max(deepest, depth);
    if (depth === 0) return { json: text.slice(start, end), closed: true, depth: deepest, start, end };
  }
  return { json: text.slice(start), closed: false, depth: deepest, start, end: text.length };
}
