import { type OutputContext, prefilled } from "./output";
import { REASONING_TAGS, ReasoningReader, TOKEN } from "./reasoning";
import { DECLINE, STEP } from "./stages/orchestration";
import { CODE_SPAN_CHARACTERS, unquoted } from "./tags";
import { CALL_MARK, triesToCall } from "./text-calls";
import { unfinished } from "./unfinished";

const MARKUP_TAGS = "answer|answer_part|text|sources?";
const OPEN_CODE = `(?:\`\`?|\`(?<!\\w\`)[^\`\\n]{1,${CODE_SPAN_CHARACTERS}})$`;
const UNFINISHED_TOKEN = `(?<held>${OPEN_CODE}|${unfinished(`${REASONING_TAGS}|${STEP.tags}`)})`;
const RAW = new RegExp(`${UNFINISHED_TOKEN}|${TOKEN}`, "gi");
const JSON_CALL = String.raw`\{\s*["'](?:name|tool|tool_name|function|type)["']`;
const MARKUP = new RegExp(
  String.raw`<(?<tag>/?(?:${MARKUP_TAGS}))(?:\s[^<>]*)?>|${CALL_MARK}|${JSON_CALL}|` +
    String.raw`(?<held>${unfinished(MARKUP_TAGS)}|\{\s*(?:["']\w{0,9})?$)`,
  "gi",
);
/** Held text is read again with each piece. Past this the draft ends, which keeps the time linear. */
const HELD_CHARACTERS = 2 * CODE_SPAN_CHARACTERS;

type Place = "start" | "answer" | "part" | "text" | "sources";

/** Where each tag leads. Any other ends the draft: the parser decides what it means, once it has it all. */
const NEXT: Record<Place, Record<string, Place | undefined>> = {
  start: { answer: "answer" },
  answer: { answer_part: "part" },
  part: { text: "text" },
  text: { "/text": "sources" },
  sources: {
    sources: "sources",
    source: "sources",
    "/source": "sources",
    "/sources": "sources",
    "/answer_part": "answer",
    answer_part: "part",
  },
};

/**
 * Takes ORCHESTRATION's text piece by piece, and returns what is newly known to be the answer. If the built-in
 * parser finds an answer in the whole text, it begins with all that was returned.
 *
 * Only text in `<answer>` is known. After unmarked prose not even that is, since a later `</think>` may show
 * that all of it was reasoning.
 */
export function answerDraft({ tools, prefill }: OutputContext = {}): (piece: string) => string {
  const reader = new ReasoningReader(STEP);
  let held = prefilled(prefill, "");
  let words: AnswerWords | undefined;
  let ended = false;
  return (piece) => {
    if (ended) return "";
    const text = held + piece;
    held = [...text.matchAll(RAW)].at(-1)?.groups?.held ?? "";
    let added = reader.read(text.slice(0, text.length - held.length));
    if (!words && reader.resultAt !== undefined) {
      const lead = reader.rest.slice(0, reader.resultAt);
      ended = triesToCall(lead, tools) || /<answer|`/i.test(lead) || lead.includes(DECLINE);
      added = reader.rest.slice(reader.resultAt);
      words = new AnswerWords();
    }
    ended ||= reader.withdrawn || (words !== undefined && reader.doubtful);
    const known = ended ? "" : (words?.read(added) ?? "");
    ended ||= held.length > HELD_CHARACTERS;
    return known;
  };
}

/** Takes the markup out of an answer as it arrives, and spaces its parts as the parser does. */
class AnswerWords {
  private place: Place | undefined = "start";
  private held = "";
  private sinceTag = "";
  /** White space is sent with the word after it, since the parser trims it at the end of a part. */
  private space = "";
  private atEdge = true;
  /** The first words, until they cannot be the model declining. */
  private opening: string | undefined = "";

  read(added: string): string {
    const text = this.held + added;
    let known = "";
    let position = 0;
    this.held = "";
    for (const { 0: whole, index, groups = {} } of text.matchAll(MARKUP)) {
      known += this.words(text.slice(position, index));
      position = index + whole.length;
      if (groups.held && whole.length <= HELD_CHARACTERS) this.held = whole;
      else this.follow(groups.tag?.toLowerCase() ?? "");
    }
    return this.unlessDeclining(known + this.words(text.slice(position)));
  }

  private follow(tag: string): void {
    const mayBeQuoted = unquoted(this.sinceTag).includes("`");
    this.place = this.place && !mayBeQuoted ? NEXT[this.place][tag] : undefined;
    this.sinceTag = "";
    this.atEdge = true;
  }

  private words(text: string): string {
    this.sinceTag += text;
    if (this.place !== "answer" && this.place !== "text") return "";
    const body = text.trimEnd();
    const known = body && (this.atEdge ? ` ${body.trimStart()}` : this.space + body);
    this.space = (body ? "" : this.space) + text.slice(body.length);
    this.atEdge &&= !body;
    return known;
  }

  private unlessDeclining(known: string): string {
    if (this.opening === undefined) return known;
    const opening = (this.opening + known).trimStart();
    if (opening.startsWith(`${DECLINE}(`)) this.place = undefined;
    const mayDecline = `${DECLINE}(`.startsWith(opening.slice(0, DECLINE.length + 1));
    this.opening = mayDecline ? opening : undefined;
    return mayDecline ? "" : opening;
  }
}
