import { BedrockAgentRuntimeClient } from "@aws-sdk/client-bedrock-agent-runtime";
import { DEFAULT_LIMITS } from "../../../functions/protocol/limits";
import { messageInput } from "../../../functions/turn/agent-input";
import { classicSource } from "../../../functions/turn/classic";
import { Watch } from "../../../functions/turn/watch";
import { CannotRunError, messageOf } from "../../../local/errors";
import { rawReply, type Observed, type Target } from "./target";

const ALIAS = /^(?:arn:[\w-]+:bedrock:([\w-]+):\d{12}:agent-alias\/)?([a-zA-Z\d]{1,10})\/([a-zA-Z\d]{1,10})$/;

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
  const client = new BedrockAgentRuntimeClient({ region, endpoint });
  const invokeAgent = classicSource(client, { agentId, agentAliasId }, { memory: false });
  return {
    description: `agent ${agentId}, alias ${agentAliasId}`,
    caveat:
      endpoint &&
      `This ran against ${endpoint}. If the stand-in model answers there, it is no quality score.`,
    async turn(request) {
      const watch = new Watch(DEFAULT_LIMITS);
      const signal = AbortSignal.timeout(DEFAULT_LIMITS.seconds * 1000);
      try {
        const input = await messageInput(request, request.message);
        for await (const event of invokeAgent(input, { signal, onSummary: () => undefined }))
          watch.add(event);
        return observedBy(watch);
      } catch (error) {
        const cause = signal.aborted ? `No answer in ${DEFAULT_LIMITS.seconds} s.` : String(error);
        const [, fix] = FATAL.find(([fatal]) => fatal.test(cause)) ?? [];
        if (fix)
          throw new CannotRunError(
            `Could not call ${alias}: ${messageOf(error).replace(/\.?$/, ".")} ${fix}`,
          );
        return { outcome: "error", text: "", reasons: [cause], timeline: watch.timeline };
      }
    },
    close() {
      client.destroy();
      return Promise.resolve();
    },
  };
}

function observedBy({ text, refusal, timeline }: Watch): Observed {
  const raw = { ...rawReply(text), timeline };
  return refusal ? { ...raw, outcome: "refused", reasons: [refusal.reason] } : { ...raw, reasons: [] };
}
