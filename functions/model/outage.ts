import { isRecord } from "../../bedrock/json";

const NAMES = new Set([
  "ThrottlingException",
  "ServiceQuotaExceededException",
  "ServiceUnavailableException",
  "InternalServerException",
  "ModelNotReadyException",
  "ModelTimeoutException",
  "ModelStreamErrorException",
  // The SDK's name for a connection that timed out or was reset.
  "TimeoutError",
]);

const BROKEN_CONNECTION = /^(ECONNRESET|ECONNREFUSED|EPIPE|ETIMEDOUT|ERR_HTTP2_|ERR_STREAM_PREMATURE_CLOSE)/;

/** Whether another model might answer the same call. A bad request, a denial and an abort of our own are no outage. */
export function isOutage(error: unknown): boolean {
  // A signal's own time-out is a DOMException, which has the SDK's name too.
  if (!isRecord(error) || error instanceof DOMException) return false;
  const status = isRecord(error.$metadata) ? Number(error.$metadata.httpStatusCode) : 0;
  return (
    NAMES.has(String(error.name)) ||
    status === 429 ||
    status >= 500 ||
    BROKEN_CONNECTION.test(String(error.code))
  );
}
