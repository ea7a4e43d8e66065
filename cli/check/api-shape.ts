import { UNKNOWN } from "../../policies/description";
import type { Path } from "../../policies/finding";
import { HOLE } from "./text";
import { entriesOf, itemsOf, plainName, property, type Tree, type Unknown } from "./tree";

const NAMES = [
  ...[
    "foundationModel",
    "instruction",
    "promptOverrideConfiguration",
    "overrideLambda",
    "promptConfigurations",
  ],
  ...["promptType", "promptState", "promptCreationMode", "parserMode", "basePromptTemplate"],
  ...["inferenceConfiguration", "temperature", "topP", "topK", "maximumLength", "stopSequences"],
  ...["memoryConfiguration", "enabledMemoryTypes", "knowledgeBases", "knowledgeBaseState"],
  ...["actionGroups", "actionGroupState", "parentActionGroupSignature"],
  ...["agentId", "agentArn", "agentAliasName", "description", "routingConfiguration"],
  ...["agentName", "idleSessionTTLInSeconds", "storageDays", "prepareAgent", "autoPrepare", "agentVersion"],
  ...["agentCollaboration", "agentCollaborators", "agentDescriptor", "aliasArn"],
  ...["actionGroupName", "actionGroupExecutor", "lambda", "customControl", "apiSchema", "payload", "s3"],
  ...["arn", "functionName", "principal", "action", "qualifier", "sourceArn"],
];

/** Terraform's `aws` provider has a name of its own for one setting. */
export function spellings(name: string): string[] {
  return name === "maximumLength" ? [name, "maxLength"] : [name];
}

const API_NAMES = new Map(NAMES.flatMap((name) => spellings(name).map((each) => [plainName(each), name])));

export type UnknownReader = (value: Unknown, name: string) => unknown;

/** The properties that the rules read, as plain values under the API's names. */
export function apiShape(tree: Tree, readUnknown: UnknownReader = settledPart, name = ""): unknown {
  switch (tree.kind) {
    case "scalar":
      return tree.value;
    case "unknown":
      return readUnknown(tree, name);
    case "list":
      // Stages keep their positions, by which findings point at them.
      return tree.items
        .filter((item) => name !== "stopSequences" || item.kind !== "unknown" || !item.mayVanish)
        .map((item) => apiShape(item, readUnknown));
    case "mapping":
      return Object.fromEntries(
        entriesOf(tree).flatMap(([key, value]) => {
          const apiName = API_NAMES.get(plainName(key));
          return apiName ? [[apiName, apiShape(value, readUnknown, apiName)]] : [];
        }),
      );
  }
}

/** An ARN says what it names even when its region, account or agent is unknown. */
export function settledPart({ cause, partialText = HOLE }: Unknown, name: string): unknown {
  if (name === "aliasArn") return /\.agent_?arn$/i.test(cause) ? `${HOLE}:agent/${HOLE}` : partialText;
  const modelId = /^arn:.*(?:foundation-model|:inference-profile)\/(.+)$/.exec(partialText)?.[1];
  return name === "foundationModel" && modelId && !modelId.includes(HOLE) ? partialText : UNKNOWN;
}

/** The values along a path in the API's shape, from `tree` itself to as far as the path exists. */
export function along(tree: Tree, [step, ...rest]: Path): Tree[] {
  const next = step === undefined ? undefined : child(tree, step);
  return next ? [tree, ...along(next, rest)] : [tree];
}

/** Terraform wraps a block in a list of one, and a list of one may be written as its item. */
export function child(tree: Tree | undefined, step: string | number): Tree | undefined {
  if (typeof step === "string") return property(itemsOf(tree)[0] ?? tree, ...spellings(step));
  return tree?.kind === "list" ? tree.items[step] : tree;
}
