/** An expression of ours. Whatever came from the input is inside it only as a string literal. */
export class Code {
  constructor(readonly source: string) {}
}

export type Value = string | number | boolean | null | Code | Value[] | Members;

export interface Members {
  [name: string]: Value | undefined;
}

const LINE_WIDTH = 80;

/** A value as TypeScript. No text can end its literal, or hide what follows it from a reader. */
export function sourceOf(value: Value, indent = ""): string {
  if (value instanceof Code) return value.source;
  if (typeof value === "string") return stringLiteral(value);
  if (typeof value !== "object" || value === null) return String(value);
  const inner = `${indent}  `;
  const isList = Array.isArray(value);
  const items = isList
    ? value.map((item) => sourceOf(item, inner))
    : Object.entries(value).flatMap(([name, member]) =>
        member === undefined ? [] : `${keyOf(name)}: ${sourceOf(member, inner)}`,
      );
  const line = items.join(", ");
  const body =
    line.length + indent.length > LINE_WIDTH || line.includes("\n")
      ? `\n${items.map((item) => `${inner}${item},\n`).join("")}${indent}`
      : line && (isList ? line : ` ${line} `);
  return isList ? `[${body}]` : `{${body}}`;
}

/** The object, unless it has no member. */
export function unlessEmpty(members: Members): Members | undefined {
  return Object.values(members).some((member) => member !== undefined) ? members : undefined;
}

/** A name that suits a file, a resource and Bedrock alike. */
export function slugOf(name: string, otherwise: string): string {
  const words =
    name
      .replace(/([a-z\d])([A-Z])/g, "$1-$2")
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  const slug = words.join("-").slice(0, 40).replace(/-$/, "");
  return /^[a-z]/.test(slug) ? slug : [otherwise, slug].join(slug && "-");
}

export function camelCase(slug: string): string {
  return slug.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}

/** The name, with a number after it if it is taken. */
export function freeName(name: string, isTaken: (candidate: string) => boolean): string {
  let candidate = name;
  for (let number = 2; isTaken(candidate); number++) candidate = `${name}${number}`;
  return candidate;
}

function stringLiteral(text: string): string {
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (unseen) =>
    unseen.split("").map(escaped).join(""),
  );
}

function keyOf(name: string): string {
  // Unless it is computed, this key sets the object's prototype.
  if (name === "__proto__") return `[${stringLiteral(name)}]`;
  return /^[a-z_]\w*$/i.test(name) ? name : stringLiteral(name);
}
