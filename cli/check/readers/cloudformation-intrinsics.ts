import { concatenate, filledFrom, HOLE, joined, jsonText } from "../text";
import {
  at,
  entriesOf,
  itemsOf,
  isNull,
  list,
  mapping,
  oneOrMany,
  scalar,
  textOf,
  unknown,
  type Place,
  type Tree,
} from "../tree";

/** No rule turns on these values, and none can hold a placeholder, so they need not make a text unknown. */
export const SAMPLE_DEPLOYMENT: ReadonlyMap<string, string> = new Map([
  ["AWS::AccountId", "123456789012"],
  ["AWS::Partition", "aws"],
  ["AWS::Region", "us-east-1"],
  ["AWS::StackName", "stack"],
  ["AWS::URLSuffix", "amazonaws.com"],
]);

export interface Sections extends Record<"mappings" | "parameters", Tree | undefined> {
  /** The pseudo parameters that count as known. */
  deployment: ReadonlyMap<string, string>;
}

/** Works out the intrinsic functions that the template alone settles. The rest become unknown. */
export function resolveIntrinsics(tree: Tree, template: Sections): Tree {
  const { place } = tree;
  if (tree.kind === "list") {
    const items = tree.items.map((item) => resolveIntrinsics(item, template));
    return list(
      items.filter((item) => !isNull(item)),
      place,
    );
  }
  if (tree.kind === "scalar") {
    return textOf(tree)?.includes("{{resolve:") ? unknown("a dynamic reference", place) : tree;
  }
  if (tree.kind === "unknown") return tree;
  const entries = entriesOf(tree).map(([key, value]): [string, Tree] => [
    key,
    resolveIntrinsics(value, template),
  ]);
  const call = entries.find(([key]) => key === "Ref" || key.startsWith("Fn::"));
  if (!call) return mapping(entries, place);
  const [name, argument] = call;
  return apply(name, argument, place, template) ?? unresolved(name, argument, place);
}

function apply(name: string, argument: Tree, place: Place, template: Sections): Tree | undefined {
  const [first, second] = oneOrMany(argument);
  const words = oneOrMany(argument).map(textOf);
  const allKnown = words.every((word) => word !== undefined);
  switch (name) {
    case "Ref":
    case "Fn::GetAtt":
      return allKnown ? reference(words.join("."), place, template) : undefined;
    case "Fn::Sub":
      return first?.kind === "scalar"
        ? filledFrom(first, substitute(first, second, place, template))
        : undefined;
    case "Fn::Join":
      return first && joined(first, second, place);
    case "Fn::FindInMap":
      return allKnown ? at(template.mappings, ...words) : undefined;
    case "Fn::ToJsonString":
      return jsonText(argument, place);
    default:
      return undefined;
  }
}

function unresolved(name: string, argument: Tree, place: Place): Tree {
  const condition = name === "Fn::If" ? textOf(itemsOf(argument)[0]) : undefined;
  const cause = condition ? `the condition ${condition}` : name;
  return { ...unknown(cause, place, [argument]), mayVanish: condition !== undefined };
}

/** `name` is a parameter, a logical id, or an id and an attribute. */
function reference(name: string, place: Place, { parameters, deployment }: Sections): Tree {
  const pseudo = name === "AWS::NoValue" ? null : deployment.get(name);
  if (pseudo !== undefined) return scalar(pseudo, place);
  const parameter = at(parameters, name);
  if (parameter) return { ...unknown(name, place), variables: [name], byDefault: defaultOf(parameter) };
  const [id = ""] = name.split(".");
  return { ...unknown(name, place), references: [id, name] };
}

/** A parameter is never null, but a text with no default may be left empty. */
function defaultOf(parameter: Tree): Tree | undefined {
  const isNumber = textOf(at(parameter, "Type")) === "Number";
  return at(parameter, "Default") ?? (isNumber ? scalar(HOLE, parameter.place) : undefined);
}

function substitute(text: Tree, variables: Tree | undefined, place: Place, template: Sections): Tree {
  const pieces = (textOf(text) ?? "").split(/\$\{([^{}]*)\}/).map((piece, index) => {
    if (index % 2 === 0) return scalar(piece, place);
    if (piece.startsWith("!")) return scalar(`\${${piece.slice(1)}}`, place);
    return at(variables, piece.trim()) ?? reference(piece.trim(), place, template);
  });
  return concatenate(pieces, place);
}
