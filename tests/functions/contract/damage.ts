import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { z } from "zod";
import { parseEvent } from "../../../functions/classic/parser-lambda/handler";
import { checkContract } from "../../../functions/contract/check";
import type { Contract } from "../../../functions/contract/contract";

const schema = z.object({
  message: z.string().min(1),
  items: z.array(z.object({ title: z.string(), url: z.url(), rank: z.number() })),
  amounts: z.array(z.number()),
  refundable: z.boolean().default(true),
  note: z.string().optional(),
});
type Reply = z.infer<typeof schema>;
export const contract: Contract<Reply> = {
  schema,
  fallback: (message) => ({ message, items: [], amounts: [], refundable: false }),
};

/** Only reasoning holds this word. */
const PRIVATE = "fraud";

const words = fc.constantFrom(
  ...[
    "Rates",
    "rose",
    "in",
    "Zürich,",
    '"sharply"',
    "it's",
    "{up}",
    "C:\\Users\\tom",
    "a <b",
    "😀",
    "[1]",
    "\n",
  ],
  ...["`<think>`", "True", "// so", "1,]"],
);
const sentence = fc.array(words, { minLength: 1, maxLength: 12 }).map((all) => `So ${all.join(" ")}.`);
const item = fc.record({
  title: sentence,
  url: fc.nat().map((n) => `https://example.com/${n}/story`),
  rank: fc.nat(99),
});
const reply = fc
  .record({
    message: sentence,
    items: fc.array(item, { maxLength: 3 }),
    amounts: fc.array(fc.integer({ min: 1000, max: 9999 }), { minLength: 2, maxLength: 4 }),
    refundable: fc.boolean(),
    note: fc.option(sentence, { nil: undefined }),
  })
  .map((one): Reply => JSON.parse(JSON.stringify(one)));

/** `pick` chooses one of a list. */
type Damage = (reply: Reply, pick: <T>(choices: ArrayLike<T>) => T) => string;
const json = (value: unknown) => JSON.stringify(value, null, 1);
const STRING = /"(?:[^"\\]|\\.)*"/g;
const TAGS = ["thinking", "think", "reasoning", "scratchpad"];
const draft = (one: Reply) =>
  `Draft: ${json({ ...one, message: `A ${PRIVATE} risk. ${one.message}` })} No, too blunt.`;
const firstAmount = (one: Reply, written: string) =>
  json(one).replace(/("amounts": \[\s*)\d+/, `$1${written}`);
const places = (text: string) => Array.from({ length: text.length - 1 }, (_, index) => index + 1);
/** Where the brackets, commas, colons and outer quotes are. */
const syntax = (text: string) =>
  [...text.replace(STRING, (one) => `"${"x".repeat(one.length - 2)}"`).matchAll(/[{}[\],:"]/g)].map(
    ({ index }) => index,
  );
const splice = (text: string, index: number, removed: number, added = "") =>
  text.slice(0, index) + added + text.slice(index + removed);
const tagged = (tag: string, text: string) => `<${tag}>${text}</${tag}>`;

/** These keep the meaning, and the whole reply must be recovered. */
export const KEEPING: Record<string, Damage> = {
  none: (one) => JSON.stringify(one),
  fence: (one) => `\`\`\`json\n${json(one)}\n\`\`\``,
  prose: (one) => `Here is the {reply}: ${json(one)}\nAnything else?`,
  reasoningBefore: (one, pick) => `${tagged(pick(TAGS), draft(one))}<final_response>${json(one)}`,
  reasoningAfter: (one, pick) => json(one) + tagged(pick(TAGS), draft(one)),
  reasoningPrefilled: (one, pick) => `${draft(one)}</${pick(TAGS)}>${json(one)}`,
  bracePrefilled: (one) => json(one).slice(1),
  trailingComma: (one) => json(one).replace(/\n\}$/, ",}"),
  bareKeys: (one) => json(one).replace(/^( *)"(\w+)":/gm, "$1$2:"),
  python: (one) =>
    json(one)
      .replace(STRING, (text) => `'${text.slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`)
      .replace(/': (true|false)/, (_, word) => `': ${word === "true" ? "True" : "False"}`),
  rawLineBreaks: (one) => json(one).replace(/\\./g, (escape) => (escape === "\\n" ? "\n" : escape)),
  listAsText: (one) => json({ ...one, items: json(one.items) }),
  numbersAsText: (one) => json({ ...one, amounts: one.amounts.map(String) }),
  encodedTwice: (one) => json(json(one)),
  wrapper: (one, pick) => json(pick([{ response: one }, [one]])),
  keyCase: ({ refundable, amounts, ...rest }) => json({ ...rest, Amounts: amounts, REFUNDABLE: refundable }),
  noneAsNull: (one, pick) =>
    json({
      ...one,
      note: one.note ?? null,
      items: one.items.length > 0 ? one.items : pick([null, undefined]),
    }),
  repeated: (one) => `${json(one)}\n${JSON.stringify(one)}`,
};

/** These change or hide the meaning, and leave a sign of it. A changed letter leaves none, so no check could see it. */
export const CHANGING: Record<string, Damage> = {
  truncated: (one, pick) => json(one).slice(0, pick(places(json(one)))),
  headless: (one, pick) => json(one).slice(pick(places(json(one)))),
  syntaxLost: (one, pick) => splice(json(one), pick(syntax(json(one))), 1),
  // After a backslash, a quote is a changed letter of a well-formed string.
  strayQuote(one, pick) {
    const text = json(one);
    return splice(text, pick(places(text).filter((at) => text[at - 1] !== "\\")), 0, '"');
  },
  strayBrace: (one, pick) =>
    splice(json(one), pick(syntax(json(one)).filter((at) => json(one)[at] !== '"')), 0, "}"),
  thousands: (one) => firstAmount(one, one.amounts[0]!.toLocaleString("en")),
  ellipsis: (one, pick) => firstAmount(one, pick(["...", '"..."', "/* ... */ 1"])),
  expression: (one, pick) =>
    firstAmount(one, pick([`sqrt(${one.amounts[0]! ** 2})`, `"${one.amounts[0]! - 5}"+"5"`, "-"])),
  unescapedPath: (one) => json(one).replaceAll("\\\\", "\\"),
  misnamedList: ({ amounts, ...rest }) => json({ ...rest, totals: amounts }),
  misnamedDefault: ({ refundable, ...rest }) => json({ ...rest, can_refund: refundable }),
  misnamedOptional: ({ note, ...rest }) => json({ ...rest, remark: note }),
  nullForDefault: (one) => json({ ...one, refundable: null }),
  brokenItem: (one) => json(one).replace("https://", ""),
  keyTwice: (one) => json(one).replace(/\n\}$/, ',"amounts": []}'),
  secondReply: (one, pick) =>
    pick([0, 1].map((at) => [json(one)].toSpliced(at, 0, json({ ...one, amounts: [] })).join("\nOr: "))),
  reasoningUnclosed: (one, pick) => `<${pick(TAGS)}>${draft(one)}`,
  reasoningInField: (one, pick) => json({ ...one, message: tagged(pick(TAGS), PRIVATE) + one.message }),
  reasoningAndProse: (one, pick) => tagged(pick(TAGS), draft(one)) + one.message,
  noMessage: ({ message, ...rest }) => json(rest),
};

/** A known reply, and a formatter's output of it with one kind of damage. All kinds are equally likely. */
export const damaged = fc
  .tuple(reply, fc.constantFrom(...Object.entries({ ...KEEPING, ...CHANGING })), fc.noBias(fc.nat()))
  .map(([known, [kind, damage], n]) => ({
    kind,
    known,
    output: damage(known, (choices) => choices[n % choices.length]!),
  }));

/** Checks an output, as a turn does or without the parser, and compares the reply with the known one. */
export async function verdictOn({ known, output }: { known: Reply; output: string }, throughParser = true) {
  const event = { promptType: "POST_PROCESSING", invokeModelRawResponse: output } as const;
  const text = throughParser ? parseEvent(event).postProcessingParsedResponse!.responseText : output;
  const result = await checkContract(contract, text);
  return {
    ...result,
    wrong: result.outcome !== "fallback" && !isDeepStrictEqual(result.reply, known),
    leaks: JSON.stringify(result).includes(PRIVATE),
    fits: schema.safeParse(result.reply).success,
  };
}
