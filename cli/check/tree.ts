export interface Place {
  file: string;
  line: number;
}

/** A value from a file of any format, with the line that it was written on. */
export type Tree = Scalar | List | Mapping | Unknown;

export interface Scalar {
  kind: "scalar";
  place: Place;
  value: string | number | boolean | null;
  /** Where the text begins, when its lines are lines of a file: a heredoc, a YAML block, a file of its own. */
  textStart?: Place;
}

export interface List {
  kind: "list";
  place: Place;
  items: Tree[];
}

export interface Mapping {
  kind: "mapping";
  place: Place;
  entries: Map<string, Tree>;
}

/** A value that is only settled at deployment. */
export interface Unknown {
  kind: "unknown";
  place: Place;
  /** Completes "it depends on …". */
  cause: string;
  /** What it is made from, such as the addresses of resources. */
  references: string[];
  /** What is known of a text, with a HOLE for each unknown part. */
  partialText?: string;
  /** The pieces that the text was put together from. */
  pieces?: Tree[];
  /** It stands inside a JSON string, and so is escaped. */
  isInJson?: boolean;
  textStart?: Place;
  /** In a list, it may turn out to be no item at all. */
  mayVanish?: boolean;
  /** Set when it is made from nothing but text and these variables or parameters. */
  variables?: string[];
  /** For a variable or a parameter: what it is unless its user says otherwise. */
  byDefault?: Tree;
}

export function scalar(value: Scalar["value"], place: Place): Scalar {
  return { kind: "scalar", place, value };
}

export function list(items: Tree[], place: Place): List {
  return { kind: "list", place, items };
}

export function mapping(entries: Iterable<[string, Tree]>, place: Place): Mapping {
  return { kind: "mapping", place, entries: new Map(entries) };
}

/** An unknown value, worked out from some others. */
export function unknown(cause: string, place: Place, from: (Tree | undefined)[] = []): Unknown {
  return { kind: "unknown", place, cause, references: [...new Set(from.flatMap(referencesIn))] };
}

/** The variables that some values are made from. Undefined if any of them depends on something else. */
export function variablesIn(trees: Tree[]): string[] | undefined {
  const each = trees.map((tree) =>
    tree.kind === "unknown" ? tree.variables : variablesIn(childrenOf(tree)),
  );
  return each.every((names) => names !== undefined) ? [...new Set(each.flat())] : undefined;
}

export function referencesIn(tree: Tree | undefined): string[] {
  return tree?.kind === "unknown" ? tree.references : childrenOf(tree).flatMap(referencesIn);
}

export function sizeOf(tree: Tree): number {
  return childrenOf(tree).reduce((sum, child) => sum + sizeOf(child), 1);
}

function childrenOf(tree: Tree | undefined): Tree[] {
  return tree?.kind === "mapping" ? [...tree.entries.values()] : itemsOf(tree);
}

export function itemsOf(tree: Tree | undefined): Tree[] {
  return tree?.kind === "list" ? tree.items : [];
}

/** The items of a list. Anything else stands for a list of one. */
export function oneOrMany(tree: Tree | undefined): Tree[] {
  if (!tree) return [];
  return tree.kind === "list" ? tree.items : [tree];
}

export function entriesOf(tree: Tree | undefined): [string, Tree][] {
  return tree?.kind === "mapping" ? [...tree.entries] : [];
}

export function textOf(tree: Tree | undefined): string | undefined {
  return tree?.kind === "scalar" && tree.value !== null ? String(tree.value) : undefined;
}

/** The value under exactly these keys. */
export function at(tree: Tree | undefined, ...keys: string[]): Tree | undefined {
  return keys.reduce((node, key) => (node?.kind === "mapping" ? node.entries.get(key) : undefined), tree);
}

/** A property under any of its names, in any casing: `topP`, `TopP` or `top_p`. Null counts as absent. */
export function property(tree: Tree | undefined, ...names: string[]): Tree | undefined {
  const wanted = names.map(plainName);
  return entriesOf(tree).find(([key, value]) => wanted.includes(plainName(key)) && !isNull(value))?.[1];
}

export function plainName(name: string): string {
  return name.replace(/[_\s-]/g, "").toLowerCase();
}

export function isNull(tree: Tree): boolean {
  return tree.kind === "scalar" && tree.value === null;
}
