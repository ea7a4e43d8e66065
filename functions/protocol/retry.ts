import { setTimeout as sleep } from "node:timers/promises";
import { isNamed } from "../../bedrock/service-errors";

const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 2000;

interface Patience {
  /** @default no limit */
  attempts?: number;
  /** Is asked after each wait whether the request is still worth sending. */
  mayRetry?: () => boolean;
  signal?: AbortSignal;
}

/**
 * Repeats a request only when it was throttled, and so never began. For work that must not happen twice,
 * with a client that makes one attempt: the SDK's own retries also resend after a reset connection.
 */
export async function retryThrottles<Result>(
  send: () => Promise<Result>,
  { attempts = Infinity, mayRetry = () => true, signal }: Patience,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send();
    } catch (error) {
      if (attempt >= attempts || !isNamed(error, "ThrottlingException", "TooManyRequestsException"))
        throw error;
      const wait = Math.min(FIRST_WAIT_MS * 2 ** (attempt - 1), LONGEST_WAIT_MS) * Math.random();
      await sleep(wait, undefined, { signal }).catch(() => Promise.reject(error));
      if (!mayRetry()) throw error;
    }
  }
}
