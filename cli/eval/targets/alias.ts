import { BedrockAgentRuntimeClient } from "@aws-sdk/client-bedrock-agent-runtime";
import { invokeAgentWith } from "../../../functions/classic/invoke-agent";
import { StreamReader } from "../../../functions/classic/stream-reader";
import { eventsOf } from "../../../functions/protocol/events";
import { DEFAULT_LIMITS } from "../../../functions/protocol/limits";
import { TimelineBuilder } from "../../../functions/protocol/timeline";
import { messageInput } from "../../../functions/turn/agent-input";
import { CannotRunError, messageOf } from "../../../local/errors";
import { rawReply, type Target } from "./target";

const ALIAS = /^(?:arn:[\w-]+:bedrock:([\w-]+):\d{12}:agent-alias\/)?([a-zA-Z\d]{1,10})\/([a-zA-Z\d]{1,10})$/;

/** The agent is scored as it is, with no turn function to stop it. */
const NO_LIMITS = { ...DEFAULT_LIMITS, steps: Infinity, reprompts: Infinity, modelOutputBytes: Infinity };

/** After these, no other case would do better. */
const FATAL: [cause: RegExp, fix: string][] = [
  [/^ResourceNotFound/, "Check the two ids, and the region."],
  [/^AccessDenied/, "You need bedrock:InvokeAgent on the alias, and the agent's role needs its model."],
  [
    /^(CredentialsProviderError|UnrecognizedClient|InvalidSignature|ExpiredToken)/,
    "Sign in to AWS, or set AWS_PROFILE.",
  ],
  [/Region is missing/, "Set AWS_REGION, or give the alias's ARN."],
  [/ECONNREFUSED|ENOTFOUND|EAI_AGAIN/, "Check the region, the network and AWS_ENDPOINT_URL."],
];

/** Any deployed Bedrock agent, called with InvokeAgent. Its reply is scored as it comes, with no contract. */
export function aliasTarget(alias: string, env: NodeJS.ProcessEnv = process.env): Target {
  const [, region, agentId, agentAliasId] = ALIAS.exec(alias.trim()) ?? [];
  if (!agentId || !agentAliasId) {
    throw new CannotRunError(
      `"${alias}" is not an alias. Give AGENT_ID/ALIAS_ID, or the alias's ARN. The draft's alias is TSTALIASID.`,
    );
  }
  const endpoint = env.AWS_ENDPOINT_URL_BEDROCK_AGENT_RUNTIME || env.AWS_ENDPOINT_URL || undefined;
  const client = new BedrockAgentRuntimeClient({ region, endpoint, maxAttempts: 1 });
  const invokeAgent = invokeAgentWith(client, { agentId, agentAliasId, memory: false });
  return {
    description: `agent ${agentId}, alias ${agentAliasId}`,
    caveat:
      endpoint &&
      `This ran against ${endpoint}. If the stand-in model answers there, it is no quality score.`,
    async turn(request) {
      const { timeline, add } = new TimelineBuilder();
      const signal = AbortSignal.timeout(DEFAULT_LIMITS.seconds * 1000);
      try {
        const reader = new StreamReader(NO_LIMITS, { emit: eventsOf("turn", add), signal });
        const ending = await reader.read(invokeAgent(await messageInput(request), signal));
        if (ending.type === "stopped") throw ending.cause;
        if (ending.type === "returned")
          throw new Error("The agent returned control, which only its turn function can answer.");
        const raw = { ...rawReply(reader.said ?? ""), timeline };
        return ending.type === "refused"
          ? { ...raw, outcome: "refused", reasons: [ending.reason] }
          : { ...raw, reasons: [] };
      } catch (error) {
        const cause = signal.aborted ? `No answer in ${DEFAULT_LIMITS.seconds} s.` : String(error);
        const [, fix] = FATAL.find(([fatal]) => fatal.test(cause)) ?? [];
        if (fix)
          throw new CannotRunError(
            `Could not call ${alias}: ${messageOf(error).replace(/\.?$/, ".")} ${fix}`,
          );
        return { outcome: "error", text: "", reasons: [cause], timeline };
      }
    },
    close() {
      client.destroy();
      return Promise.resolve();
    },
  };
}
