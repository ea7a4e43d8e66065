import { isRecord, tryParseJson } from "../bedrock/json";
import type { TurnEvent } from "../functions/protocol/turn";
import type { OnOutput } from "./lambda/functions";

/** Turns a turn function's output, in whatever pieces it comes, into its events. */
export function turnEventReader(onEvent: (event: TurnEvent) => void): OnOutput {
  const decoder = new TextDecoder();
  let unfinished = "";
  return (bytes) => {
    const lines = (unfinished + decoder.decode(bytes, { stream: true })).split("\n");
    unfinished = lines.pop() ?? "";
    for (const event of lines.map(tryParseJson).filter(isRecord)) onEvent(event as TurnEvent);
  };
}
