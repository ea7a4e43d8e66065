import {
  Composer,
  isAlias,
  isCollection,
  isMap,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  visit,
  type Document,
  type DocumentOptions,
  type Node,
  type SchemaOptions,
  type YAMLMap,
} from "yaml";

export interface YamlLimits {
  maxNesting: number;
  /** Words, signs and lines. Each costs the library hundreds of bytes, so a file's size is no bound. */
  maxElements: number;
}

/** A text that is not YAML or JSON, or that passes a limit. */
export class YamlError extends Error {
  override readonly name = "YamlError";

  constructor(
    message: string,
    readonly line: number,
    readonly limit?: keyof YamlLimits,
  ) {
    super(message);
  }
}

type LineAt = (offset: number) => number;

const DEFAULT_LIMITS: YamlLimits = { maxNesting: 100, maxElements: 1_000_000 };

/** Among the values that aliases expand to, a text counts once more for each run of this many characters. */
const CHARACTERS_PER_ELEMENT = 50;

/**
 * One YAML or JSON document, as a plain value. The library's own `parse` takes quadratic time over many
 * keys or aliases, and does not notice every alias bomb.
 */
export function readYaml(text: string, limits = DEFAULT_LIMITS) {
  const { documents, lineAt } = composeYaml(text, limits, { merge: true });
  const [document, second] = documents;
  if (second) throw new YamlError("A second document starts here", lineAt(second.range[0]));
  if (!document) return { value: null as unknown, document, lineAt };
  expandAliases(document, limits, lineAt);
  try {
    return { value: document.toJS() as unknown, document, lineAt };
  } catch (error) {
    // A merge key whose value is no map is noticed only here.
    throw new YamlError((error as Error).message, 1);
  }
}

/** The documents in a text, with their aliases unresolved and their keys not yet checked for repeats. */
export function composeYaml(
  text: string,
  limits: YamlLimits,
  options: DocumentOptions & SchemaOptions,
  lexer = new Lexer(),
): { documents: Document.Parsed[]; lineAt: LineAt } {
  const lines = new LineCounter();
  const lineAt = (offset: number) => lines.linePos(offset).line;

  function* tokens() {
    const parser = new Parser(lines.addNewLine);
    let words = 0;
    lines.addNewLine(0);
    for (const lexeme of lexer.lex(text)) {
      yield* parser.next(lexeme);
      // White space, and the control character that announces a scalar, sort before every word.
      if (lexeme >= "!" || lexeme.length > 1) words++;
      if (words + lines.lineStarts.length > limits.maxElements) throw tooMany(lineAt(parser.offset), limits);
      // Besides collections, the stack holds the document and the scalar being read.
      if (parser.stack.length > limits.maxNesting + 2) throw tooDeep(lineAt(parser.offset), limits);
    }
    yield* parser.end();
  }

  const composer = new Composer({ ...options, uniqueKeys: false, logLevel: "error" });
  const documents = withoutStackTraces(() => [...composer.compose(tokens())]);
  const [error] = documents.flatMap(({ errors }) => errors.slice(0, 1));
  if (error) throw new YamlError(error.message, lineAt(error.pos[0]));
  return { documents, lineAt };
}

/** The library makes an Error for every slip and every tag, and their stacks would cost more than the parse. */
function withoutStackTraces<T>(work: () => T): T {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Puts each anchored node in place of its aliases. The visit goes on into it, so the limits see all of it. */
function expandAliases(document: Document.Parsed, limits: YamlLimits, lineAt: LineAt): void {
  const lineOf = (node: Node) => lineAt(node.range?.[0] ?? 0);
  const anchors = new Map<string, Node>();
  const seen = new Set<Node>();
  let elements = 0;
  visit(document, {
    Node(_key, node, ancestors) {
      if (isAlias(node)) {
        const anchored = anchors.get(node.source);
        if (anchored) return anchored;
        throw new YamlError(`Unresolved alias: no anchor &${node.source} comes before it`, lineOf(node));
      }
      if (node.anchor && !seen.has(node)) {
        anchors.set(node.anchor, node);
        seen.add(node);
      }
      elements += 1 + (isScalar(node) ? (node.source?.length ?? 0) / CHARACTERS_PER_ELEMENT : 0);
      if (elements > limits.maxElements) throw tooMany(lineOf(node), limits);
      if (isCollection(node) && ancestors.filter(isCollection).length >= limits.maxNesting)
        throw tooDeep(lineOf(node), limits);
      const repeated = isMap(node) ? repeatedKey(node) : undefined;
      if (repeated) throw new YamlError("Map keys must be unique", lineOf(repeated));
      return undefined;
    },
  });
}

function repeatedKey({ items }: YAMLMap): Node | undefined {
  const earlier = new Set<unknown>();
  for (const key of items.map((pair) => pair.key).filter(isScalar)) {
    if (earlier.has(key.value)) return key;
    earlier.add(key.value);
  }
  return undefined;
}

function tooDeep(line: number, { maxNesting }: YamlLimits): YamlError {
  return new YamlError(`It nests past the limit of ${maxNesting} levels`, line, "maxNesting");
}

function tooMany(line: number, { maxElements }: YamlLimits): YamlError {
  const message = `It passes the limit of ${maxElements.toLocaleString("en-US")} elements, counting what aliases repeat`;
  return new YamlError(message, line, "maxElements");
}
