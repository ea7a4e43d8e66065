import { HOLE, knownTextOf } from "../check/text";
import { entriesOf, list, mapping, scalar, textOf, unknown, type Tree, type Unknown } from "../check/tree";

/** A text as its known parts and the values that stand between them. */
export type TextPart = string | Unknown;

/** True of every account outside China and GovCloud. */
const USUAL_VALUES = new Map([
  ["AWS::Partition", "aws"],
  ["AWS::URLSuffix", "amazonaws.com"],
]);

/** What a variable is unless its user says otherwise. */
export function defaultOf(value: Unknown): Tree | undefined {
  const usual = USUAL_VALUES.get(value.cause);
  if (usual && !value.pieces) return scalar(usual, value.place);
  return textOf(value.byDefault) === HOLE ? undefined : value.byDefault;
}

/**
 * A copy in which each variable that has a default takes it. No two places in it share a node, as
 * YAML's aliases and Terraform's locals do.
 */
export function withDefaults(tree: Tree, onDefault: (variable: Unknown) => void): Tree {
  const copy = (node: Tree) => withDefaults(node, onDefault);
  if (tree.kind === "list") return list(tree.items.map(copy), tree.place);
  if (tree.kind === "mapping") {
    return mapping(
      entriesOf(tree).map(([key, value]) => [key, copy(value)]),
      tree.place,
    );
  }
  const value = tree.kind === "unknown" ? defaultOf(tree) : undefined;
  if (tree.kind === "scalar" || !value) return { ...tree };
  onDefault(tree);
  return copy(value);
}

export function partsOf(text: Unknown): TextPart[] {
  const holes = holesIn(text, false);
  const known = knownTextOf(text).split(HOLE);
  // The text itself holds the character that marks a hole.
  if (known.length !== holes.length + 1) return [text];
  return known.flatMap((part, index) => [part, holes[index] ?? ""]).filter(Boolean);
}

function holesIn(tree: Tree, isInJson: boolean): Unknown[] {
  if (textOf(tree) !== undefined) return [];
  const hole = tree.kind === "unknown" ? tree : unknown("a value that is not text", tree.place);
  const isEscaped = isInJson || hole.isInJson === true;
  return hole.pieces?.flatMap((piece) => holesIn(piece, isEscaped)) ?? [{ ...hole, isInJson: isEscaped }];
}
