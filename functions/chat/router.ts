import { failure, type Chat } from "./chat";
import { Owners } from "./connections";
import { identityOf } from "./identity";
import { logFailure } from "./log";
import { readFrame } from "./read-frame";
import { cancelOnSocket, failIfKnown, resumeOnSocket, startOnSocket, type Dispatch } from "./socket-requests";

/** What API Gateway sends for a WebSocket route. */
export interface GatewayEvent {
  requestContext: { eventType: "CONNECT" | "MESSAGE" | "DISCONNECT"; connectionId: string };
  body?: string;
}

/** Answers every route at once, and leaves the turn to a worker: a route has 29 seconds. */
export function createRouter(chat: Chat, dispatch: Dispatch) {
  const owners = new Owners(chat.table);
  return async ({ requestContext, body = "" }: GatewayEvent): Promise<{ statusCode: number }> => {
    const { eventType, connectionId } = requestContext;
    if (eventType === "CONNECT") {
      const identity = identityOf(requestContext);
      if (!identity) return { statusCode: 403 };
      await owners.add(connectionId, identity);
    } else if (eventType === "DISCONNECT") {
      await owners.remove(connectionId);
    } else {
      await receive(connectionId, body);
    }
    return { statusCode: 200 };
  };

  async function receive(connectionId: string, body: string): Promise<unknown> {
    const frame = readFrame(body, chat.options.message);
    if (frame.type === "error") return chat.send(connectionId, frame);
    if (frame.type === "ping") return chat.send(connectionId, { type: "pong" });
    const { requestId } = frame;
    try {
      const identity = await owners.of(connectionId);
      // The client has left, and its disconnect was handled first.
      if (!identity) return;
      const name = { callerId: identity.caller.id, requestId };
      if (frame.type === "resume") await resumeOnSocket(chat, name, connectionId);
      else if (frame.type === "cancel") await cancelOnSocket(chat, name, connectionId);
      else await startOnSocket(chat, dispatch, { connectionId, identity, frame });
    } catch (error) {
      logFailure(frame.type, error, requestId);
      // An earlier request may be going well, so an error would be a false final frame.
      if (frame.type === "resume" || frame.type === "cancel") return;
      // With the table out of reach, an error is still better than silence.
      const isKnown = await failIfKnown(chat, connectionId, requestId).catch(() => false);
      if (!isKnown) await chat.send(connectionId, failure("failed", requestId));
    }
    return;
  }
}
