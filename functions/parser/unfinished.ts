import { REASONING_TAGS } from "./reasoning";

/** Matches an ending that more text could make into markup, or into one character. `tags` may have attributes. */
export function unfinished(tags = REASONING_TAGS): string {
  const bracketed = ["THINK", "/THINK", "TOOL_CALLS"].flatMap((word) =>
    Array.from(word, (_, index) => word.slice(0, index + 1)),
  );
  return String.raw`(?:</?[\w|｜]{0,20}|</?(?:${tags})\s[^<>]*|\[(?:${bracketed.join("|")})?|[\ud800-\udbff])$`;
}
