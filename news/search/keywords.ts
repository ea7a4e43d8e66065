const MAX_KEYWORDS = 8;
const MAX_KEYWORD_LENGTH = 28;

/** Operators to one source or the other, and words that GDELT refuses as too common. */
const IGNORED = new Set("and or not the a an of in on at to for from with about is are".split(" "));

/** A source needs every word, and no article holds these by being news. With a capital, one may be part of a name. */
const FILLER = /^(news|latest|recent|articles|headlines|stories|updates)$/;

/**
 * The words of a query, with nothing left that a source would read as syntax. A hyphen or a point inside a
 * word stays, as in "F-16" and "Node.js".
 */
export function keywordsOf(query: string): string[] {
  const words =
    query
      .replace(/['’]s\b/g, "")
      .replace(/\b(?:\p{Lu}\.){2,}/gu, (initials) => initials.replaceAll(".", ""))
      .match(/[\p{L}\p{M}\p{N}]+(?:[-.][\p{L}\p{M}\p{N}]+)*/gu) ?? [];
  const useful = words.filter(
    (word) => !IGNORED.has(word.toLowerCase()) && word.length <= MAX_KEYWORD_LENGTH,
  );
  const subject = useful.filter((word) => !FILLER.test(word));
  return [...new Set(subject.length > 0 ? subject : useful)].slice(0, MAX_KEYWORDS);
}
