import { isAbsolute, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { RULES } from "../../../policies/rules";
import { printableJson } from "../../report/terminal";
import { UNREAD_TEMPLATE, type Report } from "./report";

/** Code scanning shows no result without a file, and a stack's findings have none. */
const PROJECT_FILE = "Pulumi.yaml";

export function sarifReport({ findings, unchecked, notes, failures }: Report): string {
  const rules = [...RULES, UNREAD_TEMPLATE];
  const driver = {
    name: "bedrock-stages",
    rules: rules.map(({ name, severity, description: text }) => ({
      id: name,
      shortDescription: { text },
      fullDescription: { text },
      help: { text },
      defaultConfiguration: severity === "off" ? { enabled: false } : { level: severity },
    })),
  };
  const results = findings.map((finding) => ({
    ruleId: finding.rule,
    ruleIndex: rules.findIndex(({ name }) => name === finding.rule),
    ...entry(finding.severity, finding.message),
    locations: [location(finding)],
  }));
  const toolExecutionNotifications = [
    ...failures.map((failure) => entry("error", failure)),
    ...unchecked.map((value) => ({
      ...entry("note", `Not checked: ${value.message}`),
      locations: [location(value)],
    })),
    ...notes.map((note) => entry("note", note)),
  ];
  const invocations = [{ executionSuccessful: failures.length === 0, toolExecutionNotifications }];
  return printableJson({
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver }, invocations, results }],
  });
}

/** In a SARIF message, `[text](target)` is a link and `{0}` is an argument. */
function entry(level: string, text: string) {
  return {
    level,
    message: { text: text.replace(/\[([^[\]]*)\]\(/g, "\\[$1\\](").replace(/\{\d+\}/g, "{$&}") },
  };
}

function location({ file = PROJECT_FILE, line = 1 }: { file?: string; line?: number }) {
  return { physicalLocation: { artifactLocation: { uri: uriOf(file) }, region: { startLine: line } } };
}

/** Relative to the working directory, which code scanning takes for the repository's root. */
function uriOf(file: string): string {
  const path = relative(".", file);
  const segments = path.split(sep);
  const isOutside = segments[0] === ".." || isAbsolute(path);
  return isOutside ? pathToFileURL(file).href : segments.map(encodeURIComponent).join("/");
}
