import { UNKNOWN } from "../../../policies/description";
import { agent, PARSER_ARN, post, pre } from "../agents";
import { describeRule } from "./cases";

const parsed = [pre(), post({ parserMode: "OVERRIDDEN" })];

describeRule("overridden-parser-needs-lambda", {
  valid: {
    "a parser that runs in process on Converse": agent(
      [post({ parserMode: "OVERRIDDEN", parsesInProcess: true })],
      { runtime: "converse" },
    ),
    "a parser with its Lambda": agent(parsed, { overrideLambda: PARSER_ARN }),
    "an unknown Lambda": agent(parsed, { overrideLambda: UNKNOWN }),
    "no parserMode": agent([post({ parserMode: undefined })]),
    "an unknown parserMode": agent([post({ parserMode: UNKNOWN })]),
  },
  invalid: {
    "a Converse stage whose parser is a Lambda": [
      agent([post({ parserMode: "OVERRIDDEN" })], { runtime: "converse" }),
      "parserMode",
      /no overrideLambda/,
    ],
    "an absent Lambda": [agent(parsed), "1.parserMode", /POST_PROCESSING: .*Set overrideLambda/],
    "a null one": [agent(parsed, { overrideLambda: null }), "parserMode", /no overrideLambda/],
    "an empty one": [agent(parsed, { overrideLambda: "" }), "parserMode", /no overrideLambda/],
  },
});
