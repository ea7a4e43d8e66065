import type { TracePart } from "../../bedrock/trace";
import type { TurnEnded, TurnError, TurnReply } from "../protocol/turn";

export type OnTrace = (trace: TracePart) => void;

/**
 * The turn function streams these, one JSON text a line: traces as they happen, then one end.
 * An agent with approvals or client tools may also end in a `TurnPaused`.
 */
export type TurnEvent = { type: "trace"; trace: TracePart } | TurnReply | TurnError | TurnEnded;
