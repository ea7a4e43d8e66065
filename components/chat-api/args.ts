import { Output, type Input } from "@pulumi/pulumi";
import { isRecord } from "../../bedrock/json";
import { DEFAULT_CHAT_LIMITS, type ChatLimits } from "../../functions/chat/settings";
import type { Agent } from "../agent";

export interface ChatApiArgs {
  /** A StagedAgent or an ExistingAgent. */
  agent: Agent;
  /** Who may connect: IAM principals that are allowed `connectArn`, or holders of a JWT. @default "iam" */
  auth?: "iam" | JwtAuth;
  limits?: Partial<ChatLimits>;
  /** How long a client can collect a reply that it missed. @default 24 */
  keepReplyHours?: number;
  /**
   * Logs each connection and frame, with no token and no text. API Gateway needs the region's logging
   * role to be set for this, which is a setting of the whole account. @default false
   */
  accessLogs?: boolean;
  /** Reserves this many workers, and so runs no more turns at once. A new account has none to spare. */
  reservedConcurrency?: number;
}

export interface JwtAuth {
  /** The tokens' `iss`, exactly. */
  issuer: Input<string>;
  /** The tokens' `aud`, or their `client_id` when they have none. Any one of a list will do. */
  audience: Input<string> | Input<string>[];
  /** The claims that tools receive as `caller.claims`. @default none */
  claims?: string[];
  /** @default the `jwks_uri` of the issuer's OpenID configuration */
  jwksUri?: Input<string>;
}

/** These limits keep an entry for each turn in one DynamoDB item, which holds 400 KB. */
const MAX_LEASES = 5_000;
const LIMIT_CEILINGS: Record<string, number> = { callerAtOnce: MAX_LEASES, callerPerMinute: MAX_LEASES };

const ARGUMENTS = ["agent", "auth", "limits", "keepReplyHours", "accessLogs", "reservedConcurrency"];

/** A program may be run with no type check, so nothing here trusts the types. */
export function argumentProblems(args: unknown): string[] {
  if (!isRecord(args)) return ["Give it `{ agent }`."];
  const { agent, auth = "iam", limits = {}, accessLogs = false } = args;
  const isAgent = isRecord(agent) && "turnFunctionArn" in agent && isRecord(agent.limits);
  return [
    ...unknownKeys("", args, ARGUMENTS),
    ...unless(isAgent, "`agent` must be a StagedAgent or an ExistingAgent."),
    ...(auth === "iam" ? [] : jwtProblems(auth)),
    ...limitProblems(limits),
    ...countProblems("keepReplyHours", args.keepReplyHours),
    ...countProblems("reservedConcurrency", args.reservedConcurrency),
    ...unless(typeof accessLogs === "boolean", "`accessLogs` must be true or false."),
  ];
}

function jwtProblems(auth: unknown): string[] {
  if (!isRecord(auth)) return ['`auth` must be "iam" or `{ issuer, audience }`. There is no open API.'];
  const { issuer, audience, claims = [], jwksUri } = auth;
  const audiences: unknown[] = [audience].flat();
  return [
    ...unknownKeys("auth.", auth, ["issuer", "audience", "claims", "jwksUri"]),
    ...unless(isDeferred(issuer) || isHttps(issuer), "`auth.issuer` must be an https:// URL."),
    ...unless(
      jwksUri === undefined || isDeferred(jwksUri) || isHttps(jwksUri),
      "`auth.jwksUri` must be an https:// URL.",
    ),
    ...unless(
      audiences.length > 0 && audiences.every((each) => isDeferred(each) || isName(each)),
      "`auth.audience` must name your app. Without it, the issuer's tokens for any app would do.",
    ),
    ...unless(Array.isArray(claims) && claims.every(isName), "`auth.claims` must be a list of claim names."),
  ];
}

function limitProblems(limits: unknown): string[] {
  if (!isRecord(limits)) return ["`limits` must be an object, such as `{ callerPerDay: 100 }`."];
  const names = Object.keys(DEFAULT_CHAT_LIMITS);
  return [
    ...unknownKeys("limits.", limits, names),
    ...names.flatMap((name) => countProblems(`limits.${name}`, limits[name], LIMIT_CEILINGS[name])),
  ];
}

function countProblems(name: string, value: unknown, max?: number): string[] {
  const fits = Number.isSafeInteger(value) && Number(value) >= 1 && Number(value) <= (max ?? Infinity);
  const range = max ? `from 1 to ${max}` : "of 1 or more";
  return unless(value === undefined || fits, `\`${name}\` must be a whole number ${range}.`);
}

function unknownKeys(prefix: string, given: object, known: string[]): string[] {
  return Object.keys(given)
    .filter((key) => !known.includes(key))
    .map((key) => `\`${prefix}${key}\` is not an argument. Choose from: ${known.join(", ")}.`);
}

function unless(holds: boolean, problem: string): string[] {
  return holds ? [] : [problem];
}

/** An Output or a promise, whose value comes later. */
function isDeferred(value: unknown): boolean {
  return value instanceof Promise || Output.isInstance(value);
}

function isName(value: unknown): boolean {
  return typeof value === "string" && value.trim() !== "";
}

function isHttps(value: unknown): boolean {
  return typeof value === "string" && /^https:\/\/\S+$/.test(value) && URL.canParse(value);
}
