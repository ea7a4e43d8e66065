import { CannotRunError } from "../../local/errors";

/** What to advise when a resource is not found, or may not be used. */
export interface Fixes {
  notFound: string;
  denied: string;
}

/** Throws if no later call would do better. `cause` is an error as text, with its name first. */
export function refuseIfFatal(attempt: string, cause: string, { notFound, denied }: Fixes): void {
  const fatal: [cause: RegExp, fix: string][] = [
    [/^ResourceNotFound/, notFound],
    [/^AccessDenied/, denied],
    [
      /^(CredentialsProviderError|UnrecognizedClient|InvalidSignature|ExpiredToken)/,
      "Sign in to AWS, or set AWS_PROFILE.",
    ],
    [/Region is missing/, "Set AWS_REGION, or give an ARN."],
    [/ECONNREFUSED|ENOTFOUND|EAI_AGAIN/, "Check the region, the network and AWS_ENDPOINT_URL."],
  ];
  const [, fix] = fatal.find(([pattern]) => pattern.test(cause)) ?? [];
  if (fix)
    throw new CannotRunError(
      `Could not ${attempt}: ${cause.replace(/^\w+: /, "").replace(/\.?$/, ".")} ${fix}`,
    );
}

/** Where the environment sends a service's calls, if not to AWS. */
export function endpointOf(service: string, env: NodeJS.ProcessEnv): string | undefined {
  return env[`AWS_ENDPOINT_URL_${service}`] || env.AWS_ENDPOINT_URL || undefined;
}

export function endpointCaveat(endpoint: string | undefined): string | undefined {
  return (
    endpoint && `This ran against ${endpoint}. If the stand-in model answers there, it is no quality score.`
  );
}
