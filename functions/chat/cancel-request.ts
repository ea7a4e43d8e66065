import type { Chat } from "./chat";
import type { RequestName, RequestRecord } from "./requests";

/** Asks whoever runs a request, behind either door, to stop it. Undefined when the request is unknown. */
export function cancelRequest(
  chat: Chat,
  name: RequestName,
  connectionId?: string,
): Promise<RequestRecord | undefined> {
  return chat.requests.note(name, { cancelled: { connectionId } });
}
