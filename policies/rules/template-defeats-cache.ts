import { stablePart, type Template } from "../../bedrock/template";
import type { Rule } from "../rule";
import { withPrompts } from "../stage";

/** About 100 tokens. Less than this is the wording round a placeholder, and not worth moving. */
const NOTICEABLE_CHARACTERS = 400;

export const templateDefeatsCache: Rule = {
  name: "template-defeats-cache",
  severity: "warning",
  description: "With caching on, a template's fixed text comes before all that varies.",
  *check({ stages }) {
    for (const stage of withPrompts(stages)) {
      const uncached = stage.cache ? afterCachePoint(stage.prompt.template) : "";
      const wording = uncached.replace(/\$\w+\$|<\/?\w+>/g, "");
      if (wording.length < NOTICEABLE_CHARACTERS && !uncached.includes("$instruction$")) continue;
      yield {
        stage,
        at: ["basePromptTemplate"],
        problem:
          "fixed text comes after a placeholder that varies, or outside the system prompt, so it is billed in full on every call.",
        fix: "Put fixed text and $instruction$ first in the system prompt, and what varies, such as $prompt_session_attributes$, last.",
      };
    }
  },
};

function afterCachePoint(template: Template): string {
  if (template.form !== "messages") return template.form === "text" ? template.text : "";
  const { system = "", messages } = template;
  return [system.slice(stablePart(system).length), ...messages.map(({ text }) => text)].join("");
}
