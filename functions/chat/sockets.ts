import {
  ApiGatewayManagementApiClient,
  PostToConnectionCommand,
} from "@aws-sdk/client-apigatewaymanagementapi";
import type { WholeFrame } from "./frames";
import { logFailure } from "./log";
import { writeFrame } from "./write-frame";

/** A frame that `failed` may have arrived even so. */
export type Delivery = "sent" | "gone" | "failed";

/** It never rejects: a client that misses a frame resumes. */
export type Send = (connectionId: string, frame: WholeFrame) => Promise<Delivery>;

export function createSender(connectionsUrl: string, config: object): Send {
  // This client must be given its endpoint, which hides the override that all the others obey.
  const { origin, pathname } = new URL(connectionsUrl);
  const endpoint = new URL(pathname, process.env.AWS_ENDPOINT_URL ?? origin).href;
  const retrying = new ApiGatewayManagementApiClient({ ...config, endpoint });
  const once = new ApiGatewayManagementApiClient({ ...config, endpoint, maxAttempts: 1 });
  return async (ConnectionId, frame) => {
    // A delta that arrived twice would be appended twice.
    const client = frame.type === "delta" ? once : retrying;
    try {
      for (const Data of writeFrame(frame)) {
        await client.send(new PostToConnectionCommand({ ConnectionId, Data }));
      }
      return "sent";
    } catch (error) {
      if (error instanceof Error && error.name === "GoneException") return "gone";
      logFailure("send", error);
      return "failed";
    }
  };
}
