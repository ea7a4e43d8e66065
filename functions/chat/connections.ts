import type { Identity } from "./identity";
import { keyOf, type Table } from "./table";

/** API Gateway ends a connection after two hours, and does not promise to say so. */
const CONNECTION_MS = 3 * 3_600_000;

export function addConnection(table: Table, connectionId: string, identity: Identity): Promise<void> {
  return table.put(keyOf("connection", connectionId), { identity }, Date.now() + CONNECTION_MS);
}

export function removeConnection(table: Table, connectionId: string): Promise<void> {
  return table.delete(keyOf("connection", connectionId));
}

/** Who opened a connection. Undefined once its disconnect has been handled. */
export async function ownerOf(table: Table, connectionId: string): Promise<Identity | undefined> {
  return (await table.get<{ identity: Identity }>(keyOf("connection", connectionId)))?.identity;
}
