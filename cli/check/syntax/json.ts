import { printParseErrorCode, visit } from "jsonc-parser";
import { tooDeep, tooMany, unreadable, type Limits } from "../limits";
import { list, mapping, scalar, type List, type Mapping, type Place, type Scalar, type Tree } from "../tree";
import { addEntry } from "./entries";

const ONE_VALUE =
  "A file holds one value: put several agents in a list, and print a plan with terraform show -json.";

/** The values in a JSON file. Comments and trailing commas are let through, as they change no meaning. */
export function parseJson(text: string, file: string, limits: Limits): Tree[] {
  const root = list([], { file, line: 1 });
  const open: (List | Mapping)[] = [];
  let key: { name: string; place: Place } | undefined;
  let values = 0;

  const placeAt = (line: number) => key?.place ?? { file, line: line + 1 };
  const add = (tree: Tree) => {
    if (++values > limits.maxElements) throw tooMany(tree.place, limits);
    const parent = open.at(-1) ?? root;
    if (parent.kind === "list") parent.items.push(tree);
    else addEntry(parent, key?.name ?? "", tree);
    key = undefined;
  };
  const begin = (tree: List | Mapping) => {
    add(tree);
    if (open.push(tree) > limits.maxNesting) throw tooDeep(tree.place, limits);
  };

  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line) => begin(mapping([], placeAt(line))),
      onArrayBegin: (_offset, _length, line) => begin(list([], placeAt(line))),
      onObjectEnd: () => open.pop(),
      onArrayEnd: () => open.pop(),
      onObjectProperty: (name, _offset, _length, line) => (key = { name, place: { file, line: line + 1 } }),
      onLiteralValue: (value: Scalar["value"], _offset, _length, line) => add(scalar(value, placeAt(line))),
      onError: (code, _offset, _length, line, column) => {
        const name = printParseErrorCode(code);
        const fault = `${name.replace(/\B[A-Z]/g, " $&").toLowerCase()} at column ${column + 1}`;
        const fix = name === "EndOfFileExpected" ? ` ${ONE_VALUE}` : "";
        throw unreadable({ file, line: line + 1 }, `not valid JSON: ${fault}.${fix}`);
      },
    },
    { allowTrailingComma: true },
  );
  return root.items;
}
