import { isGiven, isSupervisor, known, type AgentDescription, type Maybe } from "../description";
import type { Path } from "../finding";
import type { Fault, Rule } from "../rule";

interface Constraint<T> {
  fits: (value: T) => boolean;
  /** Completes "Give …". */
  wants: string;
}

const NAME: Constraint<string> = {
  fits: (name) => /^(?:[0-9a-zA-Z][_-]?){1,100}$/.test(name),
  wants: "up to 100 letters and digits, each followed by at most one _ or -",
};
const COLLABORATION: Constraint<string> = {
  fits: (mode) => mode === "DISABLED" || isSupervisor(mode),
  wants: "SUPERVISOR, SUPERVISOR_ROUTER or DISABLED",
};
const DESCRIPTION = characters(1, 200);
/** The API's model says 4,000, but accounts have a quota of 20,000. */
const INSTRUCTION = characters(40, 20_000);

export const invalidProperty: Rule = {
  name: "invalid-property",
  severity: "error",
  description: "Names, lengths and periods are within the API's limits.",
  relational: true,
  *check({ agent }) {
    if (agent.runtime === "converse") return;
    const storageDays = known(agent.memoryConfiguration)?.storageDays;
    yield* broken(["agentName"], agent.agentName, NAME);
    yield* broken(["description"], agent.description, DESCRIPTION);
    yield* broken(["instruction"], agent.instruction, INSTRUCTION);
    yield* broken(["agentCollaboration"], agent.agentCollaboration, COLLABORATION);
    yield* broken(["idleSessionTTLInSeconds"], agent.idleSessionTTLInSeconds, wholeNumber(60, 5400));
    yield* broken(["memoryConfiguration", "storageDays"], storageDays, wholeNumber(0, 365));
    yield* aliasFaults(agent);
    yield* actionGroupFaults(agent);
  },
};

function* aliasFaults({ aliases = [] }: AgentDescription): Generator<Fault> {
  for (const [index, { resource, agentAliasName, description }] of aliases.entries()) {
    const owner = ` of the alias ${resource}`;
    yield* broken(["aliases", index, "agentAliasName"], agentAliasName, NAME, owner);
    yield* broken(["aliases", index, "description"], description, DESCRIPTION, owner);
  }
}

function* actionGroupFaults({ actionGroups }: AgentDescription): Generator<Fault> {
  for (const [index, entry] of (known(actionGroups) ?? []).entries()) {
    const group = known(entry) ?? {};
    const at = ["actionGroups", index];
    const label = `the action group ${group.resource ?? index + 1}`;
    yield* broken([...at, "actionGroupName"], group.actionGroupName, NAME, ` of ${label}`);
    yield* broken([...at, "description"], group.description, DESCRIPTION, ` of ${label}`);
    const isBuiltIn = known(group.parentActionGroupSignature)?.startsWith("AMAZON.");
    if (!isBuiltIn || !(group.hasImplementation || isGiven(group.description, {}))) continue;
    yield {
      at,
      problem: `${label} is a built-in one with a description, an API schema or an executor, so Bedrock will refuse it.`,
      fix: "Remove those, or remove parentActionGroupSignature.",
    };
  }
}

/** Providers write an empty text for a value that is absent. */
function* broken<T>(at: Path, value: Maybe<T>, { fits, wants }: Constraint<T>, owner = ""): Generator<Fault> {
  const given = known(value);
  if (given === undefined || given === "" || fits(given)) return;
  yield {
    at,
    problem: `${String(at.at(-1))}${owner} is outside the API's limits, so Bedrock will refuse it.`,
    fix: `Give ${wants}.`,
  };
}

function characters(min: number, max: number): Constraint<string> {
  const pattern = new RegExp(`^.{${min},${max}}$`, "su");
  return { fits: (text) => pattern.test(text), wants: `${min} to ${max.toLocaleString("en-US")} characters` };
}

function wholeNumber(min: number, max: number): Constraint<number> {
  return {
    fits: (value) => Number.isInteger(value) && value >= min && value <= max,
    wants: `a whole number from ${min} to ${max}`,
  };
}
