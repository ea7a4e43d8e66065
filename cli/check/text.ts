import { unreadable } from "./limits";
import { entriesOf, scalar, textOf, unknown, variablesIn, type Place, type Scalar, type Tree } from "./tree";

/** Stands in a text for a part that is unknown. */
export const HOLE = "\ufffc";

/** A hundred times what Bedrock takes. Texts built from one another can double at every step. */
const MAX_TEXT_LENGTH = 10_000_000;

/** A text as far as it is known. */
export function knownTextOf(tree: Tree | undefined): string {
  return (tree?.kind === "unknown" ? tree.partialText : textOf(tree)) ?? HOLE;
}

/** Pieces of text put together. One unknown piece makes the whole unknown. */
export function concatenate(pieces: Tree[], place: Place): Tree {
  const texts = pieces.map(knownTextOf);
  if (texts.reduce((sum, { length }) => sum + length, 0) > MAX_TEXT_LENGTH) {
    throw unreadable(
      place,
      `this text comes to more than ${MAX_TEXT_LENGTH.toLocaleString("en-US")} characters.`,
    );
  }
  const text = texts.join("");
  const gap = pieces.find((piece) => textOf(piece) === undefined);
  if (!gap) return scalar(text, place);
  return {
    ...unknown(gap.kind === "unknown" ? gap.cause : "a value that is not text", place, pieces),
    partialText: text,
    pieces,
    variables: variablesIn(pieces),
  };
}

export function joined(separator: Tree, items: Tree | undefined, place: Place): Tree | undefined {
  if (items?.kind !== "list") return undefined;
  return concatenate(
    items.items.flatMap((item, index) => (index ? [separator, item] : [item])),
    place,
  );
}

/** What a text became once filled in. It keeps the text's position while it has as many lines. */
export function filledFrom(source: Scalar, filled: Tree): Tree {
  if (filled.kind !== "scalar" && filled.kind !== "unknown") return filled;
  const lines = (text: unknown) => String(text).split("\n").length;
  const keepsLines = lines(source.value) === lines(knownTextOf(filled));
  return source.textStart && keepsLines ? { ...filled, textStart: source.textStart } : filled;
}

/** A value as JSON text. */
export function jsonText(tree: Tree, place: Place): Tree {
  const literal = (text: string) => scalar(text, place);
  const enclosed = (open: string, members: Tree[][], close: string) => [
    literal(open),
    ...members.flatMap((member, index) => (index ? [literal(","), ...member] : member)),
    literal(close),
  ];
  const pieces = (node: Tree): Tree[] => {
    switch (node.kind) {
      case "scalar":
        return [literal(JSON.stringify(node.value))];
      case "unknown":
        return [{ ...node, partialText: JSON.stringify(knownTextOf(node)), isInJson: true }];
      case "list":
        return enclosed("[", node.items.map(pieces), "]");
      case "mapping":
        return enclosed(
          "{",
          entriesOf(node).map(([key, value]) => [literal(`${JSON.stringify(key)}:`), ...pieces(value)]),
          "}",
        );
    }
  };
  return concatenate(pieces(tree), place);
}
