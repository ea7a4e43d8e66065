import { bytes, hex, sha256 } from "./sha256";

export interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

const ALGORITHM = "AWS4-HMAC-SHA256";
const VALID_SECONDS = 300;

/**
 * Signs a ChatApi's URL for IAM auth, with Signature Version 4. The result is good for five minutes.
 *
 * @param region Needed only with a custom domain.
 */
export async function presignUrl(url: string, credentials: AwsCredentials, region?: string): Promise<string> {
  const { origin, host, pathname, searchParams } = new URL(url);
  region ??= /\.execute-api\.([^.]+)\./.exec(host)?.[1];
  if (!region) throw new TypeError(`${host} does not name a region. Pass one to presignUrl().`);
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  const scope = [time.slice(0, 8), region, "execute-api", "aws4_request"];
  const query = canonicalQuery({
    ...Object.fromEntries(searchParams),
    "X-Amz-Algorithm": ALGORITHM,
    "X-Amz-Credential": [credentials.accessKeyId, ...scope].join("/"),
    "X-Amz-Date": time,
    "X-Amz-Expires": String(VALID_SECONDS),
    "X-Amz-SignedHeaders": "host",
    ...(credentials.sessionToken && { "X-Amz-Security-Token": credentials.sessionToken }),
  });
  const path = pathname.split("/").map(escape).join("/");
  const request = ["GET", path, query, `host:${host}\n`, "host", await sha256("")].join("\n");
  const toSign = [ALGORITHM, time, scope.join("/"), await sha256(request)].join("\n");

  let signature = bytes(`AWS4${credentials.secretAccessKey}`);
  for (const text of [...scope, toSign]) {
    const key = await crypto.subtle.importKey("raw", signature, { name: "HMAC", hash: "SHA-256" }, false, [
      "sign",
    ]);
    signature = new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(text)));
  }
  return `${origin}${pathname}?${query}&X-Amz-Signature=${hex(signature)}`;
}

function canonicalQuery(parameters: Record<string, string>): string {
  return Object.entries(parameters)
    .map(([name, value]) => [escape(name), escape(value)] as const)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map((pair) => pair.join("="))
    .join("&");
}

function escape(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (sign) => `%${hex(bytes(sign)).toUpperCase()}`);
}
