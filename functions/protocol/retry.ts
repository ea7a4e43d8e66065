import { setTimeout as sleep } from "node:timers/promises";
import { isNamed } from "../../bedrock/service-errors";

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 2000;

/**
 * Repeats a request only when it was throttled, and so never began. For work that must not happen twice,
 * with a client that makes one attempt: the SDK's own retries also resend after a reset connection.
 */
export async function retryThrottles<Result>(
  send: () => Promise<Result>,
  attempts: number,
  signal?: AbortSignal,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send();
    } catch (error) {
      if (attempt >= attempts || !isNamed(error, "ThrottlingException", "TooManyRequestsException"))
        throw error;
      const wait = Math.min(FIRST_WAIT_MS * 2 ** attempt, LONGEST_WAIT_MS) * Math.random();
      await sleep(wait, undefined, { signal }).catch(() => Promise.reject(error));
    }
  }
}
