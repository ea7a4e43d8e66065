import { isGiven, known, UNKNOWN } from "../description";
import type { Rule } from "../rule";

export const overriddenParserNeedsLambda: Rule = {
  name: "overridden-parser-needs-lambda",
  severity: "error",
  description: "A stage with an OVERRIDDEN parser has a parser Lambda.",
  *check({ agent, stages }) {
    const lambda = known(agent.promptOverrideConfiguration)?.overrideLambda;
    if (lambda === UNKNOWN || isGiven(lambda, agent)) return;
    for (const stage of stages) {
      if (stage.parserMode !== "OVERRIDDEN" || (agent.runtime === "converse" && stage.parsesInProcess))
        continue;
      yield {
        stage,
        at: ["parserMode"],
        problem: "parserMode is OVERRIDDEN but there is no overrideLambda, so Bedrock will refuse the agent.",
        fix: "Set overrideLambda to the parser function's ARN, or set parserMode to DEFAULT.",
      };
    }
  },
};
