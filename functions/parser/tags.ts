/** Model output is not XML: tags go unclosed, and `a <b` is text. Only tags asked for by name are seen. */
export interface Tag {
  name: string;
  closing: boolean;
  attributes: string;
  start: number;
  end: number;
}

export interface Element {
  content: string;
  attributes: string;
  /** False when the closing tag is missing, as after a stop sequence. */
  closed: boolean;
  start: number;
  end: number;
}

export const CODE_SPAN_CHARACTERS = 200;
/** Markdown's inline code, which is how a model quotes a tag. */
export const CODE_SPAN = `\`(?<!\\w\`)[^\`\\n]{1,${CODE_SPAN_CHARACTERS}}\``;

/** The text with its code spans blanked out, and all else where it was. */
export function unquoted(text: string): string {
  return text.replace(new RegExp(`\`\`\`|${CODE_SPAN}`, "g"), (code) => "-".repeat(code.length));
}

/** `names` is a pattern. A match never passes a `<`, which keeps a flood of unclosed tags linear. */
export function tagsIn(text: string, names: string): Tag[] {
  const pattern = new RegExp(`<(/?)(${names})(\\s[^<>]*)?>`, "gi");
  return Array.from(
    text.matchAll(pattern),
    ({ 0: whole, 1: slash, 2: name = "", 3: attributes = "", index }) => ({
      name,
      closing: slash === "/",
      attributes,
      start: index,
      end: index + whole.length,
    }),
  );
}

/** Elements that follow one another. An unclosed one ends where the next begins. */
export function elementsIn(text: string, name: string): Element[] {
  const tags = tagsIn(text, name);
  return tags.flatMap((tag, index) => (tag.closing ? [] : [between(text, tag, tags[index + 1])]));
}

/** The first element of a name. It may quote its own tag, balanced or not. */
export function elementIn(text: string, name: string): Element | undefined {
  let opening: Tag | undefined;
  let closing: Tag | undefined;
  let depth = 0;
  for (const tag of tagsIn(unquoted(text), name)) {
    if (tag.closing && opening) {
      // A second closing tag, with words before it, shows that the first was quoted.
      if (depth > 0 || text.slice(closing?.end, tag.start).trim()) closing = tag;
      if (--depth < 0 && closing !== tag) break;
    } else if (!tag.closing) {
      if (opening && depth <= 0) break;
      opening ??= tag;
      depth++;
    }
  }
  // A stop sequence took the last closing tag when the one found only ends a quoted pair.
  if (depth > 0 && text.slice(closing?.end).trim() !== "") closing = undefined;
  return opening && between(text, opening, closing);
}

export function nameAttribute({ attributes }: Pick<Tag, "attributes">): string | undefined {
  const match = /\sname\s*=\s*(?:"([^"]*)"|'([^']*)')/i.exec(attributes);
  return match?.[1] ?? match?.[2];
}

function between(text: string, opening: Tag, next: Tag | undefined): Element {
  return {
    content: text.slice(opening.end, next?.start),
    attributes: opening.attributes,
    closed: next?.closing ?? false,
    start: opening.start,
    end: next ? (next.closing ? next.end : next.start) : text.length,
  };
}
