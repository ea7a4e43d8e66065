import type { Stage } from "../../bedrock/stages";
import { isSupervisor, UNKNOWN, type AgentDescription } from "../description";
import { holds } from "../placeholders";
import type { Rule } from "../rule";
import { withPrompts, type PromptedStage } from "../stage";

/** The tag that Bedrock's own parser reads in each stage. */
const TAGS: Record<Stage, string> = {
  PRE_PROCESSING: "category",
  ORCHESTRATION: "answer",
  KNOWLEDGE_BASE_RESPONSE_GENERATION: "answer_part",
  POST_PROCESSING: "final_response",
  MEMORY_SUMMARIZATION: "summary",
};

/** Through these, Bedrock itself tells the model how to answer. */
const FORMAT_PLACEHOLDERS = [
  "final_answer",
  "final_answer_guideline",
  "respond_to_user_final_answer",
  "respond_to_user_final_answer_guideline",
  "output_format_guideline",
  "model_instruction",
  "model_instructions",
];

/** A supervisor replies by calling this tool. */
const SUPERVISOR_REPLY = "AgentCommunication__sendMessage";

export const defaultParserNeedsTags: Rule = {
  name: "default-parser-needs-tags",
  severity: "warning",
  description: "A prompt that Bedrock's parser reads asks for that parser's tags.",
  *check({ agent, stages }) {
    for (const stage of withPrompts(stages)) {
      const { type, parserMode = "DEFAULT" } = stage;
      if (parserMode !== "DEFAULT" || mayAskForTag(stage, agent)) continue;
      const tag = TAGS[type];
      yield {
        stage,
        at: ["basePromptTemplate"],
        problem: `Bedrock's parser looks for <${tag}> and the prompt never asks for it, so the model's output may not parse.`,
        fix: `Ask for the result inside <${tag}></${tag}>, or give the stage a parser of its own.`,
      };
    }
  },
};

function mayAskForTag({ type, prompt }: PromptedStage, agent: AgentDescription): boolean {
  const { instruction = "" } = agent;
  const tag = new RegExp(`</?${TAGS[type]}\\b`);
  if (tag.test(prompt.text)) return true;
  if (type !== "ORCHESTRATION") return false;
  if (FORMAT_PLACEHOLDERS.some((name) => holds(prompt, name))) return true;
  const inserted = holds(prompt, "instruction") ? instruction : "";
  if (inserted === UNKNOWN || tag.test(inserted)) return true;
  return maySupervise(agent) && [prompt.text, inserted].some((words) => words.includes(SUPERVISOR_REPLY));
}

function maySupervise({ agentCollaboration }: AgentDescription): boolean {
  return agentCollaboration === UNKNOWN || isSupervisor(agentCollaboration);
}
