import { child } from "../check/api-shape";
import { oneOrMany, textOf, type Tree } from "../check/tree";
import type { Carrier } from "./carrier";
import { freeName, slugOf, unlessEmpty, type Members } from "./source-code";

/** The `knowledgeBases` argument, and the id of each that the input shows to be live. */
export function carryKnowledgeBases(associations: Tree[], carrier: Carrier) {
  const carried = new Map<string, Members>();
  const ids: Members = {};
  for (const association of associations) {
    const id = child(association, "knowledgeBaseId");
    const state = child(association, "knowledgeBaseState");
    if (textOf(state) === "DISABLED") carrier.refuse(association, "is DISABLED.");
    if (textOf(state) === "DISABLED" || !id) continue;
    carrier.choice(state, ["ENABLED"]);
    const name = freeName(slugOf(`kb ${textOf(id)?.toLowerCase() ?? ""}`, "kb"), (each) => carried.has(each));
    const needed = (value: Tree | undefined, what: string) =>
      carrier.text(value, `${name} ${what}`) ??
      carrier.required(association, `${name} ${what}`, `the knowledge base's ${what}`);
    carried.set(name, {
      id: needed(id, "id"),
      description: needed(child(association, "description"), "description"),
    });
    if (textOf(child(association, "id") ?? child(association, "updatedAt"))) ids[name] = textOf(id);
  }
  return { knowledgeBases: unlessEmpty(Object.fromEntries(carried)), ids: unlessEmpty(ids) };
}

export function carryGuardrail(agent: Tree, carrier: Carrier): Members | undefined {
  const guardrail = child(agent, "guardrailConfiguration");
  const id = carrier.text(child(guardrail, "guardrailIdentifier"), "guardrail id");
  if (!guardrail || !id) return undefined;
  const version = carrier.text(child(guardrail, "guardrailVersion"), "guardrail version");
  return {
    id,
    version: version ?? carrier.required(guardrail, "guardrail version", "the guardrail's version"),
  };
}

export function carryMemory(agent: Tree, carrier: Carrier): Members | undefined {
  const memory = child(agent, "memoryConfiguration");
  const types = oneOrMany(child(memory, "enabledMemoryTypes"));
  if (!types.some((type) => carrier.choice(type, ["SESSION_SUMMARY"]))) return undefined;
  const summaries = child(memory, "sessionSummaryConfiguration");
  return {
    days: carrier.number(child(memory, "storageDays"), "memory days"),
    maxRecentSessions: carrier.number(child(summaries, "maxRecentSessions"), "memory sessions"),
  };
}

/** The `alias` argument, pinned to the version that it serves now, and its id if it is live. */
export function carryAlias(aliases: Tree[], carrier: Carrier): { alias?: Members; id?: string } {
  const idOf = (alias: Tree) => textOf(child(alias, "agentAliasId"));
  // Every agent has this one, for its draft.
  const isTestAlias = (alias: Tree) => idOf(alias) === "TSTALIASID";
  carrier.take(...aliases.filter(isTestAlias));
  const [first, ...others] = aliases.filter((alias) => !isTestAlias(alias));
  for (const other of others) carrier.refuse(other, "is a further alias, and StagedAgent manages one.");
  if (!first) return {};
  const description = child(first, "description");
  if (description)
    carrier.refuse(description, "gives way to a hash of the definition, which publishes each change.");
  const version = child(child(first, "routingConfiguration"), "agentVersion");
  const name = carrier.text(child(first, "agentAliasName"), "alias name");
  return { alias: { name, version: carrier.number(version, "alias version") }, id: idOf(first) };
}
