import { agent, knowledgeBase, memory, orchestration, post, pre, template } from "../agents";
import { describeRule } from "./cases";

const silent = template("Reply in JSON.");
const AT = "basePromptTemplate";

describeRule("default-parser-needs-tags", {
  valid: {
    "each stage with its tag": agent([pre(), orchestration(), knowledgeBase(), post(), memory()]),
    "a tag that a JSON encoder escaped": agent([
      pre(template('{"messages":[{"content":"\\u003ccategory\\u003e"}]}')),
    ]),
    "a parser of one's own": agent([post({ ...silent, parserMode: "OVERRIDDEN" })]),
    "a format that Bedrock inserts": agent([orchestration(template("$final_answer$"))]),
    "a tag in the instruction": agent([orchestration(template("$instruction$"))], {
      instruction: "Use <answer>.",
    }),
  },
  invalid: {
    "a formatter that asks for bare JSON": [agent([post(silent)]), AT, /<final_response>/],
    "a stage with no parserMode": [agent([pre({ ...silent, parserMode: undefined })]), AT, /<category>/],
    "a longer tag": [agent([orchestration(template("<answer_part>"))]), AT, /<answer>/],
  },
});

const sending = orchestration(template("$question$ Reply with AgentCommunication__sendMessage."));

describeRule("default-parser-needs-tags", {
  valid: {
    "a supervisor that sends messages": agent([sending], { agentCollaboration: "SUPERVISOR" }),
    "a router that does": agent([sending], { agentCollaboration: "SUPERVISOR_ROUTER" }),
    "AWS's guideline": agent([orchestration(template("$final_answer_guideline$"))]),
  },
  invalid: {
    "any other agent that does": [agent([sending]), "basePromptTemplate", /<answer>/],
    "a supervisor that does not": [
      agent([orchestration(template("$question$"))], { agentCollaboration: "SUPERVISOR" }),
      "basePromptTemplate",
      /<answer>/,
    ],
  },
});
