import { isRecord, tryParseJson } from "../../bedrock/json";

export type Statement = Record<string, unknown>;

/** The statements of a policy document, given as JSON text or as an object. */
export function statementsOf(document: unknown): Statement[] {
  const policy = typeof document === "string" ? tryParseJson(document) : document;
  return isRecord(policy) ? [policy.Statement].flat().filter(isRecord) : [];
}

/** Conditions are not evaluated, so they count in the caller's favour: nothing that AWS allows is refused. */
export function allows(statements: Statement[], action: string, resource: string): boolean {
  const applying = statements.filter(
    (statement) =>
      covers(statement, "Action", (pattern) => matches(pattern.toLowerCase(), action.toLowerCase())) &&
      covers(statement, "Resource", (pattern) => matches(pattern, resource)),
  );
  const denied = applying.some(({ Effect, Condition }) => Effect === "Deny" && Condition === undefined);
  return !denied && applying.some(({ Effect }) => Effect === "Allow");
}

function covers(statement: Statement, key: string, fits: (pattern: string) => boolean): boolean {
  const anyFits = (patterns: unknown) =>
    [patterns].flat().some((each) => typeof each === "string" && fits(each));
  return `Not${key}` in statement ? !anyFits(statement[`Not${key}`]) : anyFits(statement[key]);
}

/** IAM's wildcards: `*` for any text, and `?` for one character. */
export function matches(pattern: string, text: string): boolean {
  if (!/[*?]/.test(pattern)) return pattern === text;
  const literal = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`^${literal.replace(/\*+/g, ".*").replaceAll("?", ".")}$`, "s").test(text);
}
