import { baseModelId, isInferenceProfile } from "../../bedrock/models";
import { known } from "../description";
import type { Fault, Rule } from "../rule";
import { runs } from "../stage";

/** Models whose own id is reported to fail with "on-demand throughput isn't supported". */
const NEEDS_PROFILE =
  /^(?:anthropic\.claude-(?:3-7|(?:haiku|sonnet|opus)-[45])|amazon\.nova-premier|deepseek\.r1|meta\.llama4)/;

/** How a model's maker or Bedrock's console names it. */
const NO_PROVIDER = /^(?:claude|nova|titan|llama|gpt|gemini|mistral-|anthropic\/|bedrock\/)/i;

/** A warning, because which ids work differs by Region and changes over time. */
export const modelId: Rule = {
  name: "model-id",
  severity: "warning",
  description: "A model is named by an id that Bedrock can invoke.",
  *check({ agent, stages }) {
    const own = faultIn(known(agent.foundationModel));
    if (own) yield own;
    for (const stage of stages) {
      const isAuthors = !agent.dump && runs(stage) && stage.foundationModel !== agent.foundationModel;
      const fault = isAuthors && faultIn(known(stage.foundationModel));
      if (fault) yield { stage, ...fault };
    }
  },
};

function faultIn(model: string | undefined): Fault | undefined {
  if (!model) return undefined;
  const at = ["foundationModel"];
  if (/\s/.test(model) || NO_PROVIDER.test(model)) {
    return {
      at,
      problem: "foundationModel is not a Bedrock id, so calls to it will fail.",
      fix: "Give an id that names its provider and has no spaces, such as us.amazon.nova-lite-v1:0.",
    };
  }
  if (isInferenceProfile(model) && model.includes(":foundation-model/")) {
    return {
      at,
      problem:
        "foundationModel has a profile's id inside a foundation model's ARN, so calls to it will fail.",
      fix: "Give the profile's id alone, or its inference-profile ARN.",
    };
  }
  if (isInferenceProfile(model) || !NEEDS_PROFILE.test(baseModelId(model))) return undefined;
  return {
    at,
    problem:
      "most Regions serve this model only through an inference profile, so the agent deploys and then fails when invoked.",
    fix: "Start its id with a profile's prefix, such as us., eu. or global.",
  };
}
