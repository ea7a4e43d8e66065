import { availableParallelism } from "node:os";

const turn = (role: string, content: string) =>
  `<|start_of_role|>${role}<|end_of_role|>${content}<|end_of_text|>\n`;
const when = (condition: string, content: string) => `{{ if ${condition} }}${content}{{ end }}`;
const each = (list: string, content: string) => `{{ range ${list} }}${content}{{ end }}`;

const MESSAGES = "$index, $_ := .Messages";
const IS_LAST = "(eq (len (slice $.Messages $index)) 1)";
const CALL = `<tool_call>\n{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}\n</tool_call>`;

/** The model's chat format in Ollama's template language. The words around the tools are read from its own template. */
export function modelfileFrom(chatTemplate: string, weights: string): string {
  const wording = (part: string) => {
    const [, literal] = new RegExp(`tools_system_message_${part} = '(.*)'`).exec(chatTemplate)!;
    return JSON.parse(`"${literal}"`);
  };
  const tools = `\n\n${wording("prefix")}${each(".Tools", "\n{{ json . }}")}${wording("suffix")}`;
  // Ollama learns what a call opens with from the text under this condition.
  const calls = when(".ToolCalls", each(".ToolCalls", CALL));
  const messages = {
    user: turn("user", "{{ .Content }}"),
    assistant: when(`not ${IS_LAST}`, turn("assistant", `{{ .Content }}${calls}`)),
    tool: turn("user", "\n<tool_response>\n{{ .Content }}\n</tool_response>"),
  };
  const byRole = Object.entries(messages).map(([role, form]) => when(`eq .Role "${role}"`, form));
  const prefill = each(MESSAGES, when(`and ${IS_LAST} (eq .Role "assistant")`, "{{ .Content }}"));
  const template =
    turn("system", `{{ .System }}${when(".Tools", tools)}`) +
    each(MESSAGES, byRole.join("")) +
    `<|start_of_role|>assistant<|end_of_role|>${prefill}`;
  // Ollama's threads wait for each other by spinning, so with one on every core any other work stalls them all.
  const threads = Math.ceil(availableParallelism() / 2);
  return `FROM ./${weights}\nPARAMETER num_ctx 8192\nPARAMETER num_thread ${threads}\nTEMPLATE """${template}"""\n`;
}
