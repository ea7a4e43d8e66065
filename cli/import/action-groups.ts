import { PARAMETER_TYPES } from "../../bedrock/action-groups";
import { child } from "../check/api-shape";
import { entriesOf, oneOrMany, property, textOf, type Tree } from "../check/tree";
import type { Carrier } from "./carrier";
import { Code, slugOf, unlessEmpty, type Members } from "./source-code";

/** StagedAgent gives Bedrock's own groups these names. */
const BUILT_IN = new Map([
  ["AMAZON.UserInput", "UserInputAction"],
  ["AMAZON.CodeInterpreter", "CodeInterpreterAction"],
]);

const ASKS_FIRST = "asks for confirmation, and would run without it. Write it as a tool with `approval`.";

/** The `actionGroups` and `codeInterpreter` arguments, and the id of each group that is live. */
export function carryActionGroups(agent: Tree, groups: Tree[], carrier: Carrier) {
  const carried = new Map<string, Members>();
  const builtIn = new Set<string>();
  const ids = new Map<string, string | undefined>();

  for (const group of groups) {
    const name = carrier.word(child(group, "actionGroupName"));
    const signature = property(group, "parentActionGroupSignature", "parentActionSignature");
    const ourName = BUILT_IN.get(carrier.word(signature) ?? "");
    const obstacle = obstacleTo(group, ourName !== undefined);
    if (obstacle ?? (!name || carried.has(name))) {
      if (group.kind !== "unknown") carrier.refuse(group, obstacle ?? "needs a known name of its own.");
      continue;
    }
    carrier.choice(child(group, "actionGroupState"), ["ENABLED"]);
    if (!name) continue;
    if (ourName) builtIn.add(ourName);
    else carried.set(name, carryGroup(name, group, carrier));
    if (name === (ourName ?? name)) ids.set(name, textOf(child(group, "actionGroupId")));
    else
      carrier.remark("changed", group, `The group ${name} is named ${ourName}. Rename a live one to match.`);
  }
  if (!builtIn.has("UserInputAction")) {
    carrier.remark(
      "changed",
      agent,
      "The agent gains the group UserInputAction, with which it can ask the user.",
    );
  }
  return {
    actionGroups: unlessEmpty(Object.fromEntries(carried)),
    codeInterpreter: builtIn.has("CodeInterpreterAction") || undefined,
    ids: unlessEmpty(Object.fromEntries(ids)),
  };
}

function obstacleTo(group: Tree, isBuiltIn: boolean): string | undefined {
  if (textOf(child(group, "actionGroupState")) === "DISABLED") return "is DISABLED.";
  if (isBuiltIn) return undefined;
  const executor = child(group, "actionGroupExecutor");
  if (textOf(child(executor, "customControl")))
    return "returns control. Write each function as a `clientTool`.";
  if (!child(executor, "lambda")) return "names no Lambda that can be read.";
  const schema = child(group, "apiSchema");
  if (/x-requireConfirmation\W+ENABLED/i.test(textOf(child(schema, "payload")) ?? "")) return ASKS_FIRST;
  const hasSchema = functionsIn(group).length > 0 || (child(schema, "payload") ?? child(schema, "s3"));
  return hasSchema ? undefined : "has no schema that can be read.";
}

function carryGroup(name: string, group: Tree, carrier: Carrier): Members {
  const functions = functionsIn(group);
  return {
    functionArn: carrier.text(child(child(group, "actionGroupExecutor"), "lambda"), `${name} arn`),
    description: carrier.text(child(group, "description"), `${name} description`),
    ...(functions.length > 0
      ? { functions: carryFunctions(functions, carrier) }
      : { openApi: carryOpenApi(name, group, carrier) }),
  };
}

function carryOpenApi(name: string, group: Tree, carrier: Carrier): Code {
  const schema = child(group, "apiSchema");
  const path = `openapi/${slugOf(name, "group")}`;
  const payload = child(schema, "payload");
  const written = textOf(payload) === "" ? undefined : carrier.file(payload, path, `${name} openapi`);
  if (written) return written;
  const file = `${path}.s3.txt`;
  carrier.remark(
    "missing",
    schema ?? group,
    `Save the OpenAPI document of ${name} in the agent's folder, as ${file}.`,
  );
  return new Code(`read("${file}")`);
}

/** Terraform has one more level than the API. */
function functionsIn(group: Tree): Tree[] {
  const schema = child(group, "functionSchema");
  return oneOrMany(child(child(schema, "memberFunctions") ?? schema, "functions"));
}

function carryFunctions(functions: Tree[], carrier: Carrier): Members {
  const carried = new Map<string, Members>();
  for (const each of functions.filter(({ kind }) => kind !== "unknown")) {
    const name = carrier.word(child(each, "name"));
    if (!name || carried.has(name)) carrier.refuse(each, "needs a known name of its own.");
    else if (textOf(child(each, "requireConfirmation")) === "ENABLED") carrier.refuse(each, ASKS_FIRST);
    else {
      const description = carrier.text(child(each, "description"), `${name} description`);
      if (!description)
        carrier.remark("changed", each, `${name} has no description, so its name serves as one.`);
      const parameters = carryParameters(child(each, "parameters"), carrier);
      carried.set(name, { description: description ?? name, parameters });
    }
  }
  return Object.fromEntries(carried);
}

/** Terraform writes a block for each parameter, and the API a map. */
function carryParameters(parameters: Tree | undefined, carrier: Carrier): Members | undefined {
  const named = oneOrMany(parameters).flatMap((block): [string, Tree][] => {
    const key = carrier.word(child(block, "mapBlockKey"));
    return key ? [[key, block]] : entriesOf(block);
  });
  const carried = named.flatMap(([name, parameter]): [string, Members][] => {
    const type = carrier.choice(child(parameter, "type"), PARAMETER_TYPES);
    if (!type) {
      carrier.refuse(parameter, `needs one of the types ${PARAMETER_TYPES.join(", ")}.`);
      return [];
    }
    const description = carrier.text(child(parameter, "description"), `${name} description`);
    const required = carrier.choice(child(parameter, "required"), ["true", "false"]) === "true";
    return [[name, { type, description, required }]];
  });
  return unlessEmpty(Object.fromEntries(carried));
}
