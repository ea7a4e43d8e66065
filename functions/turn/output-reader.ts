import { randomUUID } from "node:crypto";
import { isRecord, tryParseJson } from "../../bedrock/json";
import { TraceReader } from "../classic/trace-reader";
import type { AgentEvent, OnEvent } from "../protocol/events";
import type { TurnEnd, TurnEvent } from "../protocol/turn";

/** A turn function streams these, one JSON text a line. */
export type OutputLine = TurnEvent | TurnEnd | { type: "event"; event: AgentEvent };

export interface TurnListener {
  onEvent: OnEvent;
  onTrace?: (trace: Extract<TurnEvent, { type: "trace" }>["trace"]) => void;
  onEnd: (end: TurnEnd) => void;
}

/** Reads a turn function's output, in whatever pieces it comes. */
export function outputReader({ onEvent, onTrace, onEnd }: TurnListener): (bytes?: Uint8Array) => void {
  const decoder = new TextDecoder();
  // An alias may be pinned to a version from before there were events. Its traces are read in their place.
  let traces: TraceReader | undefined = new TraceReader(randomUUID(), onEvent);
  let unfinished = "";
  return (bytes) => {
    const lines = decoder.decode(bytes, { stream: true }).split("\n");
    lines[0] = unfinished + (lines[0] ?? "");
    unfinished = lines.pop() ?? "";
    for (const line of lines.map(tryParseJson).filter(isRecord) as OutputLine[]) {
      if (line.type === "event") {
        traces = undefined;
        onEvent(line.event);
      } else if (line.type === "trace") {
        traces?.read(line.trace);
        onTrace?.(line.trace);
      } else onEnd(line);
    }
  };
}
