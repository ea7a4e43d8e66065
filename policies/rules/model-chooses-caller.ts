import type { Rule } from "../rule";
import { leafParameters, type Parameter } from "../schema-parameters";

const PERSON = "user|customer|caller|tenant|member|patient|employee|subscriber|student";
const HOLDER = `${PERSON}|account|owner|client|org|organi[sz]ation`;
const KEY = "id|uuid|email|email ?address|phone|phone ?number|number";

/** The last words of a parameter's path: `target user id`, `customer email`, `username` or just `tenant`. */
const IDENTITY = new RegExp(`(?:^| )(?:(?:${HOLDER})s? ?(?:${KEY})|user ?name)s?$`);
const BARE_PERSON = new RegExp(`^(?:${PERSON})$`);

export const modelChoosesCaller: Rule = {
  name: "model-chooses-caller",
  severity: "off",
  description: "No parameter says whose data a tool touches.",
  options: { allow: "Parameters that may name a person, each as TOOL.PATH." },
  *check({ agent: { toolFunction }, options: { allow = [] } }) {
    for (const [index, { name, inputSchema, readOnly }] of (toolFunction?.tools ?? []).entries()) {
      // Only an MCP tool has `readOnly`, and its parameters are the server's to choose.
      const remedy =
        readOnly === undefined
          ? "Remove the parameter and use the handler's `context.caller`"
          : "Call the server from a `tool` that sets the parameter from `context.caller`";
      const identities = leafParameters(inputSchema).filter(namesSomeone);
      for (const parameter of new Set(identities.map(({ path }) => [name, ...path].join(".")))) {
        if (allow.includes(parameter)) continue;
        yield {
          at: ["tools", index, "inputSchema"],
          problem: `the model fills in ${parameter}, so a user can talk it into naming someone else.`,
          fix: `${remedy}, or list it in this rule's \`allow\` option.`,
        };
      }
    }
  },
};

function namesSomeone({ path, schema }: Parameter): boolean {
  const isFree =
    !("enum" in schema || "const" in schema) && schema.type !== "boolean" && schema.type !== "null";
  const names = path.map(words);
  return isFree && (IDENTITY.test(names.slice(-2).join(" ")) || BARE_PERSON.test(names.at(-1) ?? ""));
}

function words(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[\W_]+/g, " ")
    .trim()
    .toLowerCase();
}
