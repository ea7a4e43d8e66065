import { randomUUID } from "node:crypto";
import { isRecord, tryParseJson } from "../../bedrock/json";
import { TraceReader } from "../classic/trace-reader";
import type { OnTrace, TurnEvent } from "../classic/trace-line";
import { type AgentEvent, eventsOf, type OnEvent } from "../protocol/events";
import type { TurnEnd } from "../protocol/turn";

/** A turn function streams these, one JSON text a line. */
export type OutputLine = TurnEvent | TurnEnd | { type: "event"; event: AgentEvent };

export interface TurnListener {
  onEvent: OnEvent;
  onTrace?: OnTrace;
  onEnd: (end: TurnEnd) => void;
}

/** Reads a turn function's output, in whatever pieces it comes. */
export function outputReader({ onEvent, onTrace, onEnd }: TurnListener): (bytes?: Uint8Array) => void {
  const decoder = new TextDecoder();
  // An alias may be pinned to a version from before there were events. Its traces are read in their place.
  let traces: TraceReader | undefined;
  let hasEvents = false;
  let unfinished = "";
  return (bytes) => {
    const lines = decoder.decode(bytes, { stream: true }).split("\n");
    lines[0] = unfinished + (lines[0] ?? "");
    unfinished = lines.pop() ?? "";
    for (const line of lines.map(tryParseJson).filter(isRecord) as OutputLine[]) {
      if (line.type === "event") {
        hasEvents = true;
        onEvent(line.event);
      } else if (line.type === "trace") {
        if (!hasEvents) (traces ??= new TraceReader(eventsOf(randomUUID(), onEvent))).read(line.trace);
        onTrace?.(line.trace);
      } else onEnd(line);
    }
  };
}
