import type { ToolDefinition } from "../../../bedrock/tools";

/** The tool that a model, a script or a stored turn means. Calls written as text have `::` for `__`. */
export function toolNamed(tools: readonly ToolDefinition[], written: string): ToolDefinition | undefined {
  const name = written
    .replaceAll("::", "__")
    .replace(/^(get|put|post|delete|patch|head|options)(?=__.+__)/i, (verb) => verb.toUpperCase());
  return tools.find((tool) => tool.name === written) ?? tools.find(({ aliases }) => aliases.includes(name));
}

/** The id as it is, unless Converse would refuse it as repeated or illegal. It is added to `taken`. */
export function unusedId(given: string | undefined, taken: Set<string>): string {
  let id = given;
  for (let count = taken.size; id === undefined || taken.has(id) || !/^[\w.:-]{1,64}$/.test(id); count++) {
    // Nine letters and digits, which is the one form that Mistral takes.
    id = `call${String(count).padStart(5, "0")}`;
  }
  taken.add(id);
  return id;
}
