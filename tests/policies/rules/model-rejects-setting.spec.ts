import { agent, json, orchestration, post, settings, template } from "../agents";
import { describeRule } from "./cases";

const on = (model: string, changes: object) =>
  agent([orchestration(changes)], { foundationModel: `us.anthropic.claude-${model}` });
const both = settings({ temperature: 0, topP: 0.9 });
const prefill = template(json("$question$", "$agent_scratchpad$", "<thinking>"));

describeRule("model-rejects-setting", {
  valid: {
    "anything on Nova": agent([orchestration({ ...both, ...prefill })]),
    "temperature with topK": on("sonnet-4-6", settings({ temperature: 0, topK: 5 })),
    "the scratchpad as last message": on("sonnet-4-6", {}),
    "a prefill where it is taken": on("haiku-4-5-20251001-v1:0", prefill),
    "the default temperature": on("sonnet-5", settings({ temperature: 1 })),
    "a model whose limits are only inferred": on("opus-4-5-20251101-v1:0", both),
    "a model that is not on record": on("sonnet-9", { ...both, ...prefill }),
    "what only Converse refuses": agent([orchestration(prefill)], {
      foundationModel: "meta.llama3-8b-instruct-v1:0",
    }),
    "a DISABLED stage": on("sonnet-4-6", { ...both, promptState: "DISABLED" }),
  },
  invalid: {
    "temperature with topP": [on("sonnet-4-5-20250929-v1:0", both), "topP", /Remove one/],
    "any sampling": [on("opus-4-7", both), "temperature", /Remove temperature and topP/],
    "sampling on Grok": [
      agent([orchestration(both)], { foundationModel: "global.xai.grok-4.6" }),
      "temperature",
      /Remove/,
    ],
    "a prefill": [on("sonnet-4-6", prefill), "basePromptTemplate", /prefill/],
    "text after the scratchpad": [
      on("sonnet-4-6", template(json("a", "$agent_scratchpad$ So"))),
      "basePromptTemplate",
      /prefill/,
    ],
    "the stage's own model": [
      agent([post({ ...both, foundationModel: "anthropic.claude-sonnet-4-6" })]),
      "topP",
      /POST_PROCESSING/,
    ],
  },
});
