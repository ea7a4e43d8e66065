import { modelTraits, type ModelTraits } from "../../bedrock/models";
import { SCRATCHPAD } from "../../bedrock/template";
import { isGiven, type AgentContext } from "../description";
import type { Fault, Rule } from "../rule";
import { runs, type ListedStage } from "../stage";

export const SAMPLING = ["temperature", "topP", "topK"] as const;
const OUTCOME = "so the agent deploys and then fails whenever the stage runs.";

export const modelRejectsSetting: Rule = {
  name: "model-rejects-setting",
  severity: "error",
  description: "A stage sends its model only what that model accepts.",
  *check({ agent, stages }) {
    for (const stage of stages) {
      const traits = modelTraits(stage.model ?? "");
      // What only Converse refuses is left out of its requests, and setting-not-sent says so.
      if (!traits.confirmed || traits.converseOnly || !runs(stage)) continue;
      yield* refusedSampling(stage, traits, agent);
      if (traits.acceptsPrefill || !endsInPrefill(stage)) continue;
      yield {
        stage,
        at: ["basePromptTemplate"],
        problem: `the template ends with an assistant message, a prefill that this model refuses, ${OUTCOME}`,
        fix: `End with a user message, or with an assistant message that holds only ${SCRATCHPAD}.`,
      };
    }
  },
};

function* refusedSampling(
  stage: ListedStage,
  { sampling }: ModelTraits,
  agent: AgentContext,
): Generator<Fault> {
  const given = SAMPLING.filter((setting) => isGiven(stage.settings[setting], agent));
  if (sampling === "temperature-or-top-p" && given.includes("temperature") && given.includes("topP")) {
    yield {
      stage,
      at: ["inferenceConfiguration", "topP"],
      problem: `this model refuses temperature and topP together, ${OUTCOME}`,
      fix: "Remove one of them.",
    };
  }
  // A temperature of 1 is the model's own default, which it lets through.
  const refused = given.filter((setting) => setting !== "temperature" || stage.settings.temperature !== 1);
  if (sampling === "none" && refused.length > 0) {
    yield {
      stage,
      at: ["inferenceConfiguration", ...refused.slice(0, 1)],
      problem: `this model refuses sampling settings, ${OUTCOME}`,
      fix: `Remove ${new Intl.ListFormat("en-GB").format(refused)}.`,
    };
  }
}

export function endsInPrefill({ prompt }: ListedStage): boolean {
  const last = prompt?.template.form === "messages" ? prompt.template.messages.at(-1) : undefined;
  return last?.role === "assistant" && Boolean(last.text.split(SCRATCHPAD).at(-1)?.trim());
}
