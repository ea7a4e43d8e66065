import { fromModule, StagedAgent, tool } from "../../../components";
import { INSTRUCTION, MODEL } from "./scenario";
import { replySchema, TOOL, toolSchema } from "./shop";

const VARIANTS: Record<string, { preProcessing?: object; isUntuned?: boolean }> = {
  plain: {},
  untuned: { isUntuned: true },
  screened: { preProcessing: {} },
  concurrent: { preProcessing: { concurrent: true } },
};

for (const [name, { preProcessing, isUntuned }] of Object.entries(VARIANTS)) {
  new StagedAgent(name, {
    runtime: "converse",
    model: MODEL,
    instruction: INSTRUCTION,
    cache: true,
    // The peers have no such tool.
    askUser: false,
    tools: {
      [TOOL.name]: tool({
        description: TOOL.description,
        parameters: toolSchema,
        readOnly: !isUntuned,
        handler: fromModule(() => import("./shop"), "findOrder"),
      }),
    },
    stages: { preProcessing },
    contract: {
      schema: replySchema,
      answerField: "message",
      fieldsWithAnswer: !isUntuned,
      fallback: (message) => ({ message, orders: [], needsHuman: true }),
    },
  });
}
