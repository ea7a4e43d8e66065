import { fromModule, StagedAgent, tool } from "../../../components";
import { INSTRUCTION, MODEL } from "./scenario";
import { replySchema, TOOL, toolSchema } from "./shop";

/** With these from code there is nothing for a formatter to write. */
const supplied = {
  orders: ({ toolResults }) => toolResults.map(({ result: { id, status } }) => ({ id, status })),
  needsHuman: ({ toolResults }) => toolResults.some(({ result }) => result.status === "lost"),
};

const VARIANTS: Record<string, { preProcessing?: object; supplied?: object }> = {
  plain: {},
  supplied: { supplied },
  screened: { preProcessing: {} },
  concurrent: { preProcessing: { concurrent: true } },
};

for (const [name, { preProcessing, supplied }] of Object.entries(VARIANTS)) {
  new StagedAgent(name, {
    runtime: "converse",
    model: MODEL,
    instruction: INSTRUCTION,
    cache: true,
    tools: {
      [TOOL.name]: tool({
        description: TOOL.description,
        parameters: toolSchema,
        handler: fromModule(() => import("./shop"), "findOrder"),
      }),
    },
    stages: { preProcessing },
    contract: {
      schema: replySchema,
      answerField: "message",
      supplied,
      fallback: (message) => ({ message, orders: [], needsHuman: true }),
    },
  });
}
