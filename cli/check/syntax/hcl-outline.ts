import { tooDeep, tooMany, type Limits } from "../limits";

/** For each key in a block, at any depth, where it is written. The last comes first. */
export type KeyLines = Map<string, WrittenKey[]>;

interface WrittenKey {
  line: number;
  holds: "block" | "heredoc" | "value";
}

export interface BlockOutline {
  line: number;
  keys: KeyLines;
}

/** The HCL library is that much slower than the YAML one. */
const ELEMENTS_PER_TOKEN = 4;

const TOKEN =
  /(?<skipped>#.*|\/\/.*|\/\*[^]*?(?:\*\/|$)|<<-?(?<end>[\w-]+)\n[^]*?(?:(?<=\n)[ \t]*\k<end>[ \t]*(?=\n)|$))|"(?<quoted>[^"\\\n]*(?:\\.[^"\\\n]*)*)"?|(?<word>[\w-]+)|(?<sign>[=!<>]=|\S)|\n/g;

/**
 * The lines of a file's top-level blocks, by type and labels (`resource.TYPE.NAME`), and of the keys in them.
 * The HCL library reports no positions. This only skims the text: no value depends on it.
 */
export function outlineOf(text: string, file: string, limits: Limits): Map<string, BlockOutline> {
  const blocks = new Map<string, BlockOutline>();
  let keys: KeyLines = new Map();
  let words: string[] = [];
  let line = 1;
  let depth = 0;
  let parentheses = 0;
  let elements = 0;

  for (const { 0: token, index, groups: { quoted, word, sign } = {} } of text.matchAll(TOKEN)) {
    elements += ELEMENTS_PER_TOKEN;
    if (elements > limits.maxElements) throw tooMany({ file, line }, limits);
    const name = word ?? quoted;
    if (name !== undefined) {
      words.push(name);
      continue;
    }
    const key = words.at(-1);
    if (sign === "{" && depth === 0) {
      const block: BlockOutline = blocks.get(words.join(".")) ?? { line, keys: new Map() };
      blocks.set(words.join("."), block);
      keys = block.keys;
    } else if (key && parentheses === 0 && (sign === "=" || sign === ":" || sign === "{")) {
      if (!keys.has(key)) keys.set(key, []);
      keys.get(key)?.push({ line, holds: whatFollows(text, index) });
    }
    if (sign === "(") parentheses++;
    if (sign === ")") parentheses--;
    if (sign && "{[(".includes(sign) && ++depth > limits.maxNesting) throw tooDeep({ file, line }, limits);
    if (sign && "}])".includes(sign)) depth--;
    line += token.split("\n").length - 1;
    words = [];
  }
  for (const block of blocks.values()) for (const lines of block.keys.values()) lines.reverse();
  return blocks;
}

function whatFollows(text: string, index: number): WrittenKey["holds"] {
  if (text[index] === "{") return "block";
  return /^.\s*<</.test(text.slice(index, index + 40)) ? "heredoc" : "value";
}
