import { randomBytes } from "node:crypto";

/** The history table's attributes. Both keys are strings. */
export const HISTORY_TABLE = { hashKey: "pk", rangeKey: "sk", ttl: "expiresAt" } as const;

export interface StoredRecord {
  key: string;
  /** Anything that JSON can carry. */
  value: unknown;
}

/** Sorted lists of records that expire. History and memory are both kept in one. */
export interface RecordStore {
  /**
   * Adds a record to a list, or replaces the one with that key. With `replacing`, it does so only if that is
   * still the record's revision, and says whether it was.
   */
  put(list: string, record: StoredRecord, expiresAt: Date, replacing?: string): Promise<boolean>;
  /** Deletes the record with this key, or with none the whole list. */
  erase(list: string, key?: string): Promise<void>;
  /** The list's unexpired records, greatest key first. It reads no further than it is asked to. */
  newestFirst(list: string): AsyncIterable<StoredRecord & { revision: string }>;
}

/** A key that sorts after those given even if the clock went back, and that no concurrent writer picks. */
export function keyAfter(...keys: (string | undefined)[]): string {
  const time = Math.max(Date.now(), ...keys.map((key = "0") => parseInt(key, 10) + 1));
  return `${String(time).padStart(15, "0")}-${randomBytes(4).toString("hex")}`;
}

export function daysFromNow(days: number): Date {
  return new Date(Date.now() + days * 86_400_000);
}
