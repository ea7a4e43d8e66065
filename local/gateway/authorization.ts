import { isRecord } from "../../bedrock/json";
import { messageOf } from "../errors";
import type { WebSocketApi } from "./apis";
import type { Host } from "./host";

/** With IAM auth, this query parameter stands in for a signature, which nothing here could check. */
export const CALLER_PARAMETER = "caller";

/** Who calls an IAM-authorized API without naming anyone. */
export const DEFAULT_CALLER = "local-user";

/** The members that authorization adds to a request context, or the status that refuses the request. */
export type Verdict = { context: object } | { status: number };

interface Attempt {
  api: WebSocketApi;
  query: Record<string, string>;
  headers: object;
  defaultCaller: string;
}

export async function authorizeConnection(deployment: Host, attempt: Attempt): Promise<Verdict> {
  const { api, query, headers, defaultCaller } = attempt;
  const { guard } = api;
  if (guard.type !== "lambda") {
    const userArn = guard.type === "iam" ? (query[CALLER_PARAMETER] ?? defaultCaller) : undefined;
    return { context: { identity: { userArn } } };
  }
  if (guard.required.some((name) => !query[name])) return { status: 401 };
  const methodArn = `${api.executionArn}/$connect`;
  const event = { type: "REQUEST", methodArn, headers, queryStringParameters: query };
  return askAuthorizer(deployment, guard.functionUri, event);
}

export async function askAuthorizer(
  host: Pick<Host, "invoke">,
  authorizerFunction: string | undefined,
  event: { methodArn: string },
): Promise<Verdict> {
  if (!authorizerFunction) return { status: 500 };
  try {
    const result = await host.invoke(authorizerFunction, event);
    if (!isRecord(result) || !allows(result.policyDocument, event.methodArn)) return { status: 403 };
    const authorizer = { ...(result.context as object), principalId: result.principalId };
    return { context: { identity: {}, authorizer } };
  } catch (error) {
    return { status: /\bUnauthorized$/.test(messageOf(error)) ? 401 : 500 };
  }
}

function allows(policy: unknown, methodArn: string): boolean {
  const statements: unknown[] = isRecord(policy) ? [policy.Statement].flat() : [];
  const covers = (resource: unknown) =>
    resource === methodArn ||
    (typeof resource === "string" && resource.endsWith("*") && methodArn.startsWith(resource.slice(0, -1)));
  const effects = statements
    .filter(isRecord)
    .filter(({ Resource }) => [Resource].flat().some(covers))
    .map(({ Effect }) => Effect);
  return effects.includes("Allow") && !effects.includes("Deny");
}
