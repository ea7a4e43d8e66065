import type { ParserEvent, ParserResponse } from "../../../bedrock/parser-wire";
import { type StageKey, STAGES } from "../../../bedrock/stages";
import { parseOutput } from "../../parser/built-in";
import type { Parsed, StageParser, StageParsers } from "../../parser/callbacks";
import { decodeOutput, type ModelOutput } from "../../parser/output";
import { CODECS } from "./codecs";
import { readEvent, type Version } from "./event";

/**
 * The handler of an agent's parser Lambda. A callback that throws fails the turn: falling back to the
 * built-in parser could let through what the callback was there to stop.
 */
export function createParserHandler(parsers: StageParsers = {}): (event: unknown) => Promise<ParserResponse> {
  return async (event) => {
    const { stage, raw, version } = readEvent(event);
    return responseOf(stage, await runParser(stage, parsers, decodeOutput(raw)), version);
  };
}

/** What a parser Lambda with no callbacks returns. */
export function parseEvent(event: ParserEvent): ParserResponse {
  const { stage, raw, version } = readEvent(event);
  return responseOf(stage, builtInResult(stage, decodeOutput(raw)), version);
}

async function runParser<Key extends StageKey>(
  stage: Key,
  parsers: StageParsers,
  output: ModelOutput,
): Promise<Parsed[Key]> {
  const builtIn = (changed = output) => builtInResult(stage, changed);
  const callback: StageParser<Key> | undefined = parsers[stage];
  if (!callback) return builtIn();
  const result = await callback(output, { builtIn });
  const { accepts, expected } = CODECS[stage];
  if (!accepts(result)) throw new TypeError(`The ${stage} parser must return ${expected}, or builtIn().`);
  return result;
}

function builtInResult<Key extends StageKey>(stage: Key, output: ModelOutput): Parsed[Key] {
  const result = parseOutput(stage, output);
  return CODECS[stage].resolve?.(result) ?? result;
}

function responseOf<Key extends StageKey>(
  stage: Key,
  result: Parsed[Key],
  version?: Version,
): ParserResponse {
  return {
    messageVersion: version ?? "1.0",
    promptType: STAGES[stage],
    ...CODECS[stage].toWire(result, version),
  };
}
