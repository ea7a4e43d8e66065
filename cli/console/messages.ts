import type { AgentEvent } from "../../functions/protocol/events";
import type { TurnEnd } from "../../functions/protocol/turn";

/** The console's own WebSocket. Events travel here, and never in chat frames. */
export const FEED_PATH = "/console/feed";

/** What is being served. It is the first message of each connection, and comes again when it changes. */
export interface Status {
  type: "status";
  /** Changes with each deployment, and a deployment knows no earlier conversation. */
  deploymentId: string;
  stack: string;
  agent: string;
  runtime: string;
  caller: string;
  model: { label: string; isStandIn: boolean };
  /** With the caller's local credentials. Unset when no ChatApi serves the agent. */
  chatUrl?: string;
  /** The files whose change caused this deployment. */
  changed: string[];
  /** Whether a later edit is on its way. */
  isReloading: boolean;
  /** Why the latest edit is not being served. */
  failure?: string;
}

export interface TurnMessage {
  type: "turn";
  turnId: string;
  conversationId: string;
  message: string;
  event: { type: "event"; event: AgentEvent } | TurnEnd;
}

export type FeedMessage = Status | TurnMessage | { type: "note"; text: string };
