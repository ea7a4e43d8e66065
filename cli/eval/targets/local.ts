import type { Definition } from "../../../bedrock/definition";
import { COMPONENT_TYPES } from "../../../bedrock/resource-types";
import { TimelineBuilder } from "../../../functions/protocol/timeline";
import { answererOf, turnThroughPauses } from "../../../local/answering";
import { AWS_TYPES, descendantsOf, ofType } from "../../../local/resource";
import { definitionOf } from "../../../local/services/classic-definition";
import type { LocalRun } from "../../local-run";
import { rawReply, type Target } from "./target";

const STAND_IN =
  "This is no quality score: the stand-in is scripted, and its tokens are estimates. It shows whether the " +
  "stages are wired. For a language model, use --model.";

/** An agent on this machine, called through its turn function, as a client's message is. */
export function localTarget({ stack, agent, model, deployment }: LocalRun): Target {
  return {
    description: `agent ${agent.name} of stack ${stack.name}, run locally with ${model.isStandIn ? "the stand-in" : model.label}`,
    caveat: model.isStandIn ? STAND_IN : undefined,
    async turn({ approve, ...request }) {
      const builder = new TimelineBuilder();
      const unanswered: string[] = [];
      const answerer = answererOf(request, stack.setup.tools, ({ tool }) => {
        if (approve !== undefined) return approve;
        unanswered.push(`The call to ${tool} needs approval. Give the turn approve: true or approve: false.`);
        return false;
      });
      const end = await turnThroughPauses(deployment, { ...request, agent: agent.name }, answerer, {
        onEvent: builder.add,
      });
      const { timeline } = builder;
      if (unanswered.length > 0) return { outcome: "error", text: "", reasons: unanswered, timeline };
      if (end.type === "reply") {
        // Only an agent with no contract replies in text, which may be JSON all the same.
        const { reply, text } = typeof end.reply === "string" ? rawReply(end.reply) : end;
        return { ...end, reply, text, timeline };
      }
      const cause = end.type === "error" ? (end.detail ?? end.message) : "The conversation ended.";
      return { outcome: "error", text: "", reasons: [cause], timeline };
    },
    close: () => deployment.close(),
  };
}

/** The agent as its stack registered it. An agent outside the stack has none. */
export function definitionIn({ stack: { resources }, agent }: LocalRun): Definition | undefined {
  const parts = resources
    .filter(({ urn }) => urn === agent.urn)
    .flatMap((component) => descendantsOf(resources, component));
  const [classic] = ofType(parts, AWS_TYPES.agent);
  if (classic) return definitionOf(resources, classic);
  return ofType(parts, COMPONENT_TYPES.agentDefinition)[0]?.props as Definition | undefined;
}
