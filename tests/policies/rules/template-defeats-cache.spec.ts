import { agent, orchestration, template } from "../agents";
import { describeRule } from "./cases";

const RULES = "Be kind. ".repeat(50);
const withSystem = (system: string, cache = true) =>
  agent([
    orchestration({
      cache,
      ...template(JSON.stringify({ system, messages: [{ role: "user", content: "$question$" }] })),
    }),
  ]);

describeRule("template-defeats-cache", {
  valid: {
    "what varies last": withSystem(
      `$instruction$ ${RULES} <facts>$prompt_session_attributes$</facts> Be brief.`,
    ),
    "any order without caching": withSystem("$prompt_session_attributes$ $instruction$", false),
  },
  invalid: {
    "the instruction after the clock": [
      withSystem("$prompt_session_attributes$ $instruction$"),
      "basePromptTemplate",
      /billed in full/,
    ],
    "long text after memory": [
      withSystem(`$instruction$ $memory_content$ ${RULES}`),
      "basePromptTemplate",
      /first in the system/,
    ],
    "the instruction in a message": [
      agent([orchestration({ cache: true })]),
      "basePromptTemplate",
      /outside the system/,
    ],
  },
});
