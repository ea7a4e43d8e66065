import { randomUUID } from "node:crypto";
import type { FinalFrame } from "./frames";
import { keyOf, ttlOf, type Table } from "./table";

/** Names a request. A request id is the client's choice, and means something for its own caller only. */
export interface RequestName {
  callerId: string;
  requestId: string;
}

export interface Ticket extends RequestName {
  conversationId: string;
  /** A worker that comes later than this does not start the turn. */
  startBy: number;
  /** By this time no worker can still be running it. */
  deadline: number;
}

export interface RequestRecord {
  ticket: Ticket;
  /** Of the frame that made the request. The message itself is not stored. */
  fingerprint: string;
  /** Where the request's frames go. A request that came over HTTP has none until it is resumed. */
  connectionId: string | null;
  /** When a client without a connection last asked after it. */
  awaitedAt?: number;
  /** Set once a client has cancelled it. That client's connection gets the final frame too. */
  cancelled?: { connectionId?: string };
  expiresAt: number;
  /** The start of the final frame's JSON. The rest lies in `overflow` further items. */
  final?: Uint8Array;
  overflow?: number;
}

type Note = Partial<Pick<RequestRecord, "connectionId" | "awaitedAt" | "cancelled">>;

/** An item holds 400 KB, and a reply with its text and citations can be longer. */
const CHUNK_BYTES = 350_000;

/**
 * A request is claimed once, started once and settled once, each by a conditional write.
 * A token in each write lets the SDK repeat one whose answer was lost.
 */
export class Requests {
  constructor(
    private readonly table: Table,
    private readonly keepSeconds: number,
  ) {}

  /** False when the request is already known. */
  async claim(ticket: Ticket, fingerprint: string, connectionId: string | null): Promise<boolean> {
    const claimed = await this.table.update(keyFor(ticket), {
      change:
        "SET #claimedBy = :token, #ticket = :ticket, #fingerprint = :fingerprint, " +
        "#connectionId = :connectionId, #expiresAt = :ttl",
      condition: "attribute_not_exists(#claimedBy) OR #claimedBy = :token",
      values: { token: randomUUID(), ticket, fingerprint, connectionId, ttl: ttlOf(this.expiry(ticket)) },
    });
    return claimed !== undefined;
  }

  find(name: RequestName): Promise<RequestRecord | undefined> {
    return this.table.get(keyFor(name));
  }

  /** Leaves word for whoever runs the request. Undefined when it is unknown, or no longer kept. */
  note(name: RequestName, note: Note): Promise<RequestRecord | undefined> {
    const changes = Object.keys(note).map((member) => `#${member} = :${member}`);
    return this.table.update(keyFor(name), {
      change: `SET ${changes.join(", ")}`,
      condition: "#expiresAt > :now",
      values: { ...note, now: ttlOf(Date.now()) },
    });
  }

  /** Undefined when another worker has started it, or it is already settled. */
  start(name: RequestName): Promise<RequestRecord | undefined> {
    return this.table.update(keyFor(name), {
      change: "SET #startedBy = :token",
      condition:
        "attribute_exists(#ticket) AND attribute_not_exists(#final) AND " +
        "(attribute_not_exists(#startedBy) OR #startedBy = :token)",
      values: { token: randomUUID() },
    });
  }

  /** Stores the final frame. Undefined when the request already has one. */
  async settle(ticket: Ticket, frame: FinalFrame): Promise<RequestRecord | undefined> {
    const bytes = Buffer.from(JSON.stringify(frame));
    const chunk = (index: number) => bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
    const overflow = Math.ceil(bytes.length / CHUNK_BYTES) - 1;
    for (let index = 1; index <= overflow; index++) {
      await this.table.put(keyFor(ticket, index), { bytes: chunk(index) }, this.expiry(ticket));
    }
    return this.table.update(keyFor(ticket), {
      change: "SET #settledBy = :token, #final = :final, #overflow = :overflow",
      condition: "attribute_exists(#ticket) AND (attribute_not_exists(#final) OR #settledBy = :token)",
      values: { token: randomUUID(), final: chunk(0), overflow },
    });
  }

  async finalFrame({ ticket, final, overflow = 0 }: RequestRecord): Promise<FinalFrame | undefined> {
    if (!final) return undefined;
    const chunks = [final];
    for (let index = 1; index <= overflow; index++) {
      const item = await this.table.get<{ bytes: Uint8Array }>(keyFor(ticket, index));
      if (item) chunks.push(item.bytes);
    }
    return JSON.parse(Buffer.concat(chunks).toString()) as FinalFrame;
  }

  /** Deletes all that is stored of a request. Its id is then unknown, as if it had expired. */
  async forget(name: RequestName): Promise<void> {
    const { overflow = 0 } = (await this.find(name)) ?? {};
    // The first item goes last, since it is what leads to the others.
    for (let index = overflow; index >= 0; index--) await this.table.delete(keyFor(name, index));
  }

  private expiry(ticket: Ticket): number {
    return ticket.deadline + this.keepSeconds * 1000;
  }
}

function keyFor({ callerId, requestId }: RequestName, chunk = 0): string {
  return keyOf("request", callerId, requestId, chunk);
}
