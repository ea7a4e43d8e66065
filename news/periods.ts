import type { AttributesHook } from "bedrock-stages/runtime";
import { DAY_MS } from "./search/period";

export interface NamedPeriod {
  /** As the message has it. */
  words: string;
  from: string;
  to: string;
}

/** A period's first and last day, as days before today. `part` is what its phrase captured. */
type DaysAgo = (today: Date, part: string) => [number, number];

const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const COUNT = `(\\d{1,3}|${NUMBERS.join("|")})`;
const WEEKDAY = `(${WEEKDAYS.join("|")})`;

const count = (word: string) => NUMBERS.indexOf(word) + 1 || Number(word);
const since = (weekday: string, today: Date) => (today.getUTCDay() - WEEKDAYS.indexOf(weekday) + 7) % 7;
const oneDay = (daysAgo: number): [number, number] => [daysAgo, daysAgo];
const daysBefore = (today: Date, days: number) => new Date(today.getTime() - days * DAY_MS);

/** Where two fit the same words, the first wins. */
const PHRASES: [string, DaysAgo][] = [
  [`(?:last|past) ${COUNT} days?`, (_, days) => [count(days), 0]],
  [`(?:last|past) ${COUNT} weeks?`, (_, weeks) => [7 * count(weeks), 0]],
  [`${COUNT} days? ago`, (_, days) => oneDay(count(days))],
  ["(?:the last|past) week", () => [7, 0]],
  ["(?:the last|past) month", () => [30, 0]],
  [
    "(?:this|last|the) weekend",
    (today) => [since("saturday", today), Math.max(since("saturday", today) - 1, 0)],
  ],
  ["this week", (today) => [since("monday", today), 0]],
  ["last week", (today) => [since("monday", today) + 7, since("monday", today) + 1]],
  ["this month", (today) => [today.getUTCDate() - 1, 0]],
  [
    "last month",
    (today) => [
      today.getUTCDate() + daysBefore(today, today.getUTCDate()).getUTCDate() - 1,
      today.getUTCDate(),
    ],
  ],
  [`since (?:last )?${WEEKDAY}`, (today, day) => [since(day, today) || 7, 0]],
  [`(?:on|from|last) ${WEEKDAY}`, (today, day) => oneDay(since(day, today) || 7)],
  ["since yesterday", () => [1, 0]],
  ["day before yesterday", () => oneDay(2)],
  ["yesterday|last night", () => oneDay(1)],
  ["today|this (?:morning|afternoon|evening)|tonight", () => oneDay(0)],
];
/** These give way to any other period. */
const VAGUE: [string, DaysAgo] = ["latest|recent(?:ly)?|lately", () => [7, 0]];

/** The periods that a message names in English. `day` is today, as YYYY-MM-DD. */
export function periodsIn(message: string, day: string): NamedPeriod[] {
  const today = new Date(day);
  const dayOf = (daysAgo: number) => daysBefore(today, daysAgo).toISOString().slice(0, 10);
  let unread = message.toLowerCase();
  const read = ([phrase, daysAgo]: [string, DaysAgo]) => {
    const [words, part = ""] = new RegExp(`\\b(?:${phrase})\\b`).exec(unread) ?? [];
    if (words === undefined) return [];
    unread = unread.replace(words, " ");
    const [first, last] = daysAgo(today, part);
    return { words, from: dayOf(first), to: dayOf(last) };
  };
  const named = PHRASES.flatMap(read);
  return named.length > 0 ? named : [VAGUE].flatMap(read);
}

/** Models are poor at calendars, so the prompt holds each named period as dates, ready to copy. */
export const periodAttributes: AttributesHook = ({ message, now, timeZone }) => {
  // Canada's is the English locale that writes YYYY-MM-DD.
  const periods = periodsIn(message, now.toLocaleDateString("en-CA", { timeZone }));
  return Object.fromEntries(
    periods.map(({ words, from, to }) => [
      words,
      `search with {"query": …, "from": "${from}", "to": "${to}"}`,
    ]),
  );
};
