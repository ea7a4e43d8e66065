import { Output, type Input } from "@pulumi/pulumi";
import { isRecord } from "../../bedrock/json";
import { DEFAULT_CHAT_LIMITS, type ChatLimits } from "../../functions/chat/settings";
import type { Agent } from "../agent";
import { CAPS, capProblems } from "./caps";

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
  /** Adds an HTTP API, at `httpUrl`. A browser may call it only from `origins`. @default false */
  http?: boolean | HttpArgs;
  /** Keeps what each caller said and was sent, for them to list, reopen, rate and erase. Needs `http`. */
  conversations?: ConversationsArgs;
}

export interface HttpArgs {
  /** Each as a browser sends it, such as `https://shop.example.com` or `http://localhost:5173`. */
  origins?: string[];
}

export interface ConversationsArgs {
  /** How long each turn is kept. */
  days: number;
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

/** These limits keep an entry for each turn, in at most 16 DynamoDB items. */
const MAX_LEASES = 5_000;
const LIMIT_CEILINGS: Record<string, number> = {
  callerAtOnce: MAX_LEASES,
  callerPerMinute: MAX_LEASES,
  stackAtOnce: MAX_LEASES,
};

const ARGUMENTS = [
  "agent",
  "auth",
  "limits",
  "keepReplyHours",
  "accessLogs",
  "reservedConcurrency",
  "http",
  "conversations",
];

/** A turn and its feedback are kept in one DynamoDB item, which holds 400 KB. */
const MAX_TURN_BYTES = 380_000;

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
    ...(isAgent && isRecord(limits) ? capProblems(limits, agent) : []),
    ...countProblems("keepReplyHours", args.keepReplyHours),
    ...countProblems("reservedConcurrency", args.reservedConcurrency),
    ...unless(typeof accessLogs === "boolean", "`accessLogs` must be true or false."),
    ...httpProblems(args.http),
    ...conversationsProblems(args),
  ];
}

function httpProblems(http: unknown): string[] {
  if (http === undefined || typeof http === "boolean") return [];
  if (!isRecord(http)) return ["`http` must be true or `{ origins }`."];
  const { origins = [] } = http;
  const example = 'such as "https://shop.example.com"';
  if (!Array.isArray(origins)) return [`\`http.origins\` must be a list of origins, ${example}.`];
  return [
    ...unknownKeys("http.", http, ["origins"]),
    ...origins.flatMap((origin: unknown, index) =>
      unless(
        isOrigin(origin),
        `\`http.origins[${index}]\` must be an origin, ${example}: in lower case, with no path, final slash or wildcard.`,
      ),
    ),
  ];
}

function conversationsProblems({
  conversations,
  http,
  keepReplyHours,
  agent,
}: Record<string, unknown>): string[] {
  if (conversations === undefined) return [];
  if (!isRecord(conversations)) return ["`conversations` must be an object, such as `{ days: 30 }`."];
  const { days = null } = conversations;
  const { messageBytes = 0, replyBytes = 0 } =
    (isRecord(agent) && isRecord(agent.limits) && agent.limits) || {};
  return [
    ...unknownKeys("conversations.", conversations, ["days"]),
    ...countProblems("conversations.days", days),
    ...unless(
      Boolean(http),
      "`conversations` needs `http`, whose routes list and erase them. Add `http: true`.",
    ),
    ...unless(
      !(Number(days) >= 1 && Number(keepReplyHours) > Number(days) * 24),
      "`keepReplyHours` must not outlast `conversations.days`, or erasing would miss a stored reply.",
    ),
    ...unless(
      Number(messageBytes) + Number(replyBytes) <= MAX_TURN_BYTES,
      `\`conversations\` keeps turns of up to ${MAX_TURN_BYTES} bytes. Lower the agent's \`limits.replyBytes\` or \`limits.messageBytes\`.`,
    ),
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
  const names = [...Object.keys(DEFAULT_CHAT_LIMITS), "stackAtOnce"];
  return [
    ...unknownKeys("limits.", limits, [...names, ...CAPS]),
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

/** A browser's Origin header is compared with it letter for letter. */
function isOrigin(value: unknown): boolean {
  return typeof value === "string" && /^https?:[^*']+$/.test(value) && URL.parse(value)?.origin === value;
}

function isHttps(value: unknown): boolean {
  return typeof value === "string" && /^https:\/\/\S+$/.test(value) && URL.canParse(value);
}
