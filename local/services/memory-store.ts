import { randomUUID } from "node:crypto";
import type { RecordStore } from "../../functions/store/record-store";

/** A store that lasts as long as the process. It keeps JSON, so that it loses what a table would. */
export function createMemoryStore(): RecordStore {
  const lists = new Map<string, Map<string, { json: string; expiresAt: Date; revision: string }>>();
  return {
    put(list, { key, value }, expiresAt, replacing) {
      if (replacing && lists.get(list)?.get(key)?.revision !== replacing) return Promise.resolve(false);
      if (!lists.has(list)) lists.set(list, new Map());
      lists.get(list)?.set(key, { json: JSON.stringify(value), expiresAt, revision: randomUUID() });
      return Promise.resolve(true);
    },

    erase(list, key) {
      if (key === undefined) lists.delete(list);
      else lists.get(list)?.delete(key);
      return Promise.resolve();
    },

    // eslint-disable-next-line @typescript-eslint/require-await -- the port is asynchronous; this store need not be
    async *newestFirst(list) {
      const records = [...(lists.get(list) ?? [])].sort(([a], [b]) => (a < b ? 1 : -1));
      for (const [key, { json, expiresAt, revision }] of records) {
        if (expiresAt.getTime() > Date.now()) yield { key, revision, value: JSON.parse(json) as unknown };
      }
    },
  };
}
