import { isAlias, isMap, isScalar, isSeq, Lexer, type ParsedNode } from "yaml";
import { composeYaml, YamlError } from "../../../bedrock/yaml";
import { tooDeep, tooMany, unreadable, type Limits } from "../limits";
import {
  entriesOf,
  list,
  mapping,
  oneOrMany,
  scalar,
  textOf,
  type Place,
  type Scalar,
  type Tree,
} from "../tree";
import { addEntry } from "./entries";

/** The documents in a YAML file. CloudFormation's tags become their long forms: `!Sub x` is `Fn::Sub: x`. */
export function parseYaml(text: string, file: string, limits: Limits): Tree[] {
  try {
    const { documents, lineAt } = composeYaml(text, limits, { resolveKnownTags: false }, lenientLexer());
    const placeAt = (offset: number) => ({ file, line: lineAt(offset) });
    const convert = converter(placeAt, limits);
    return documents.map(({ contents }) => convert(contents, placeAt(contents?.range[0] ?? 0)));
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const place = { file, line: error.line };
    if (!error.limit) throw unreadable(place, `not valid YAML: ${error.message}.`);
    throw (error.limit === "maxNesting" ? tooDeep : tooMany)(place, limits);
  }
}

/**
 * CloudFormation takes brackets and quotes that run on at any indentation, such as a `]]` under its key.
 * YAML 1.2 does not, and the library has no option for it, so its minimum is lifted inside those two.
 */
function lenientLexer(): Lexer {
  const lexer = new Lexer();
  for (const step of ["parseFlowCollection", "parseQuotedScalar"]) {
    const strict = Reflect.get(lexer, step) as () => unknown;
    Reflect.set(lexer, step, () => strict.call(Object.assign(lexer, { indentNext: 0 })));
  }
  return lexer;
}

function converter(placeAt: (offset: number) => Place, limits: Limits) {
  const anchors = new Map<string, { tree: Tree; aliases: number; values: number }>();
  let aliases = 0;
  let values = 0;

  function convert(node: ParsedNode | null, place: Place): Tree {
    if (isAlias(node)) return follow(node.source, place);
    const before = { aliases, values: values++ };
    const tree = withTag(node?.tag, untagged(node, place));
    if (node?.anchor)
      anchors.set(node.anchor, { tree, aliases: aliases - before.aliases, values: values - before.values });
    return tree;
  }

  function untagged(node: ParsedNode | null, place: Place): Tree {
    if (isSeq<ParsedNode>(node)) {
      return list(
        node.items.map((item) => convert(item, placeAt(item.range[0]))),
        place,
      );
    }
    if (isMap<ParsedNode, ParsedNode | null>(node)) {
      const pairs = node.items.map(({ key, value }): [string, Tree] => {
        const keyPlace = placeAt(key.range[0]);
        return [textOf(convert(key, keyPlace)) ?? "", convert(value, keyPlace)];
      });
      const merged = pairs.filter(([key]) => key === "<<").flatMap(([, from]) => oneOrMany(from));
      const own = mapping([], place);
      for (const [key, value] of pairs) if (key !== "<<") addEntry(own, key, value);
      return merged.length ? mapping([...merged.reverse(), own].flatMap(entriesOf), place) : own;
    }
    if (!isScalar(node)) return scalar(null, place);
    if (node.type === "BLOCK_LITERAL") {
      const header = placeAt(node.range[0]);
      return { ...scalar(String(node.value), place), textStart: { ...header, line: header.line + 1 } };
    }
    // A `%YAML 1.1` document yields dates and merge keys as objects and symbols.
    const isPlain = node.value === null || ["string", "number", "boolean"].includes(typeof node.value);
    return scalar(isPlain ? (node.value as Scalar["value"]) : node.source, place);
  }

  function follow(name: string, place: Place): Tree {
    const anchor = anchors.get(name);
    if (!anchor) throw unreadable(place, `not valid YAML: no anchor &${name} comes before this alias.`);
    aliases += 1 + anchor.aliases;
    if (aliases > limits.maxAliases) {
      throw unreadable(
        place,
        `more than ${limits.maxAliases} YAML aliases. Raise the limit with --max-aliases.`,
      );
    }
    values += anchor.values;
    if (values > limits.maxElements) throw tooMany(place, limits);
    return anchor.tree;
  }

  return convert;
}

function withTag(tag: string | undefined, tree: Tree): Tree {
  const name = /^!(.+)/.exec(tag ?? "")?.[1];
  return name ? mapping([[name === "Ref" ? name : `Fn::${name}`, tree]], tree.place) : tree;
}
