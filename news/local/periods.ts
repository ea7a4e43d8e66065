import { DAY_MS } from "../search/period";

/** The first and last day of a period, as days before today. Monday is weekday 0. */
type DaysAgo = (today: { weekday: number; dayOfMonth: number }, number: number) => [number, number];

const sinceSaturday = (weekday: number) => (weekday + 2) % 7;

/** The first that matches wins. */
const PHRASES: [RegExp, DaysAgo][] = [
  [/\b(?:last|past) (\d{1,3}) days\b/i, (_, days) => [days, 0]],
  [
    /\b(?:(?:this|last|over the) )?weekend\b/i,
    ({ weekday }) => [sinceSaturday(weekday), Math.max(sinceSaturday(weekday) - 1, 0)],
  ],
  [/\bthis week\b/i, ({ weekday }) => [weekday, 0]],
  [/\blast week\b/i, ({ weekday }) => [weekday + 7, weekday + 1]],
  [/\bthis month\b/i, ({ dayOfMonth }) => [dayOfMonth - 1, 0]],
  [/\byesterday\b/i, () => [1, 1]],
  [/\b(?:today|this morning|tonight)\b/i, () => [0, 0]],
  [/\b(?:latest|recent(?:ly)?|lately)\b/i, () => [7, 0]],
];

export function namesPeriod(text: string): boolean {
  return PHRASES.some(([phrase]) => phrase.test(text));
}

/** Takes the words of time out of a text, as dates. Without today's date they have to stay words. */
export function resolvePeriod(text: string, userTime = ""): { rest: string; from?: string; to?: string } {
  const today = new Date(userTime.slice(0, 10));
  const [phrase, daysAgo] = PHRASES.find(([each]) => each.test(text)) ?? [];
  if (!phrase || !daysAgo || Number.isNaN(today.getTime())) return { rest: text };
  const calendar = { weekday: (today.getUTCDay() + 6) % 7, dayOfMonth: today.getUTCDate() };
  const [from, to] = daysAgo(calendar, Number(phrase.exec(text)?.[1])).map((days) =>
    new Date(today.getTime() - days * DAY_MS).toISOString().slice(0, 10),
  );
  return { rest: PHRASES.reduce((rest, [each]) => rest.replace(each, " "), text), from, to };
}
