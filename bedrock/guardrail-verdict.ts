/** A guardrail that intervened may merely have masked some of the text. In doubt, it blocked. */
export function verdictOf(
  intervened: boolean,
  assessments: readonly unknown[],
): "passed" | "masked" | "blocked" {
  if (!intervened) return "passed";
  const actions = actionsIn(assessments);
  return actions.includes("ANONYMIZED") && !actions.includes("BLOCKED") ? "masked" : "blocked";
}

/** Each kind of policy nests its findings differently, and all give them an `action`. */
function actionsIn(node: unknown): unknown[] {
  if (typeof node !== "object" || node === null) return [];
  return Object.entries(node).flatMap(([key, value]: [string, unknown]) =>
    key === "action" ? [value] : actionsIn(value),
  );
}
