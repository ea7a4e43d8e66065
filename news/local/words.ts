/** Words that say nothing of a message's subject. */
const EMPTY_WORDS = new Set(
  [
    "a an the this that these all any some one s",
    "i me my we us our you your it its they them their",
    "am is are was were be do does did has have had can could will would",
    "what when where which who why how",
    "about as at by for from in of on to up with and or if so than then there",
    "get give show tell please",
  ].flatMap((line) => line.split(" ")),
);

/** A message's other words, as written. "US" in capitals is the country. */
export function keywords(text: string): string[] {
  return Array.from(text.matchAll(/[\p{L}\p{N}]+(?:[-.][\p{L}\p{N}]+)*/gu), ([word]) => word).filter(
    (word) => word === "US" || !EMPTY_WORDS.has(word.toLowerCase()),
  );
}
