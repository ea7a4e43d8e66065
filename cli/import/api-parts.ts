import type { ResourceKind, Scope } from "../check/resource";
import { oneOrMany, property, textOf, type Tree } from "../check/tree";

/** GetAgent leaves an agent's parts out. These are the members that hold them in the API's other responses. */
const PARTS = new Map<string, ResourceKind>([
  ["agentActionGroup", "actionGroup"],
  ["agentKnowledgeBase", "knowledgeBaseAssociation"],
  ["agentKnowledgeBaseSummaries", "knowledgeBaseAssociation"],
  ["agentAlias", "agentAlias"],
  ["agentAliasSummaries", "agentAlias"],
]);

export const PART_NAMES = [...PARTS.keys()];

export function readApiParts(document: Tree): Scope {
  return oneOrMany(document).flatMap((response) =>
    [...PARTS].flatMap(([name, kind]) =>
      oneOrMany(property(response, name)).map((properties) => ({
        kind,
        address: textOf(property(properties, "actionGroupName", "agentAliasName", "knowledgeBaseId")) ?? name,
        place: properties.place,
        properties,
        dump: true,
      })),
    ),
  );
}
