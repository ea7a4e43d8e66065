import { isRecord } from "../../bedrock/json";
import type { RecordStore } from "../store/record-store";
import { sessionList } from "./history";
import { memoryList } from "./stages/memory";

/** Deletes a session's turns and their summaries, whether or not the agent still keeps memory. */
export async function eraseSession(
  store: RecordStore,
  { sessionId, memoryId }: { sessionId: string; memoryId: string },
  allMemory: boolean,
): Promise<void> {
  await store.erase(sessionList(sessionId));
  const list = memoryList(memoryId);
  if (allMemory) return store.erase(list);
  for await (const { key, value } of store.newestFirst(list)) {
    if (isRecord(value) && value.sessionId === sessionId) await store.erase(list, key);
  }
}
