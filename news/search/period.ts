export const DAY_MS = 86_400_000;

/** The user's present, and how far their clock is ahead of UTC. */
export interface Clock {
  now: number;
  offsetMs: number;
}

export interface Period {
  start: Date;
  end: Date;
  /** The start was moved up to the oldest day that the source serves. */
  shortened: boolean;
}

/** Reads `user_time`. An agent that is called directly, as from the AWS console, has none. */
export function clockOf(userTime = ""): Clock {
  const [, local, zone] = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(Z|[+-]\d\d:\d\d)/.exec(userTime) ?? [];
  const now = Date.parse(`${local ?? ""}${zone ?? ""}`);
  if (Number.isNaN(now)) return { now: Date.now(), offsetMs: 0 };
  return { now, offsetMs: Date.parse(`${local ?? ""}Z`) - now };
}

export function dayOf(time: number, { offsetMs }: Clock): string {
  return new Date(time + offsetMs).toISOString().slice(0, 10);
}

/** The part of the user's days `from` to `to` that a source can search, if there is any. */
export function periodOf(
  { from, to }: { from?: string; to?: string },
  clock: Clock,
  historyDays: number,
): Period | undefined {
  const midnight = (day: string) => Date.parse(day) - clock.offsetMs;
  const [first, last] = from && to && from > to ? [to, from] : [from, to];
  const oldest = midnight(dayOf(clock.now - historyDays * DAY_MS, clock));
  const asked = first ? midnight(first) : oldest;
  const start = Math.max(asked, oldest);
  const end = Math.min(last ? midnight(last) + DAY_MS - 1000 : Infinity, clock.now);
  return start <= end ? { start: new Date(start), end: new Date(end), shortened: asked < oldest } : undefined;
}
