export const CONVERSATIONS_ENV = {
  table: "CONVERSATIONS_TABLE",
  retention: "CONVERSATIONS_RETENTION",
} as const;

/** Each of the table's two indexes is named after its sort key. */
export const CONVERSATIONS_TABLE = {
  hashKey: "pk",
  rangeKey: "sk",
  indexes: ["updated", "requestId"],
  ttl: "expiresAt",
} as const;

/** How long the conversations table keeps things. */
export interface Retention {
  /** What was said. */
  days: number;
  /** A conversation's id alone. It lasts as long as the agent's history, which is erased by that id. */
  idDays: number;
}
