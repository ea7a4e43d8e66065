import type { Stage } from "../../bedrock/stages";
import type { AgentEvent } from "../protocol/events";
import type { Progress } from "./frames";

const STEPS: Partial<Record<Stage, Progress>> = {
  PRE_PROCESSING: { step: "preProcessing" },
  ORCHESTRATION: { step: "orchestration" },
  POST_PROCESSING: { step: "postProcessing" },
};

/** Which step has begun. A client learns no prompt, argument or output from it. */
export function progressOf(event: AgentEvent): Progress | undefined {
  if (event.type === "modelCall") return STEPS[event.stage];
  if (event.type !== "toolCall") return undefined;
  return event.kind === "tool" ? { step: "tool", tool: event.name } : { step: "knowledgeBase" };
}
