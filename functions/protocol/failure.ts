import { DependencyFailed } from "../../bedrock/service-errors";
import type { Failure } from "./events";

/** Errors whose messages are about the deployment. Any other may quote a user, a model or a tool. */
const QUOTES_NOBODY = new Set([
  "AccessDeniedException",
  "ResourceNotFoundException",
  "ThrottlingException",
  "ServiceQuotaExceededException",
  "TimeoutError",
  "ContractError",
  "NewerStoredFormat",
]);

export function failureOf(error: unknown): Failure {
  const { name, message } = error instanceof Error ? error : new Error(String(error));
  const summary = error instanceof DependencyFailed ? error.summary : undefined;
  return { name, message, loggable: QUOTES_NOBODY.has(name) ? message : summary };
}
