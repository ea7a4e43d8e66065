import type { TracePart } from "../../bedrock/trace";
import { TraceReader } from "../../functions/classic/trace-reader";
import { eventsOf } from "../../functions/protocol/events";
import { TimelineBuilder } from "../../functions/protocol/timeline";

export function timelineOfTraces(traces: TracePart[]) {
  const { timeline, add } = new TimelineBuilder();
  const reader = new TraceReader(eventsOf("turn", add));
  for (const trace of traces) reader.read(trace);
  return timeline;
}
