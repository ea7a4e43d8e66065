/** The model's own safety filter withheld the output. */
export function wasFiltered(stopReason: string | undefined): boolean {
  return (
    stopReason === "content_filtered" || stopReason === "guardrail_intervened" || stopReason === "refusal"
  );
}

export function wasMalformed(stopReason: string | undefined): boolean {
  return stopReason === "malformed_tool_use" || stopReason === "malformed_model_output";
}
