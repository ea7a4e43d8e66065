import { createReadStream } from "node:fs";
import type { Command } from "commander";
import { ParserEventError } from "../../functions/classic/parser-lambda/event";
import { createParserHandler } from "../../functions/classic/parser-lambda/handler";
import { CannotRunError, messageOf } from "../../local/errors";

/** Lambda takes no larger event. */
const EVENT_MEGABYTES = 6;

export function register(program: Command): void {
  program
    .command("parse")
    .description("Print what the built-in parser returns for a parser Lambda's event")
    .argument("[file]", "the event, as JSON; standard input if left out or -")
    .action(async (file?: string) => {
      console.log(await parseFile(file === "-" ? undefined : file));
    });
}

/** The parser's response, as JSON text, to the event in a file or on standard input. */
export async function parseFile(file?: string): Promise<string> {
  if (!file && process.stdin.isTTY) throw new CannotRunError("Name an event file, or pipe an event in.");
  const source = file ?? "standard input";
  const event = eventIn(await readBytes(file ? createReadStream(file) : process.stdin, source), source);
  try {
    return JSON.stringify(await createParserHandler()(event), undefined, 2);
  } catch (error) {
    throw error instanceof ParserEventError ? new CannotRunError(`${source}: ${error.message}`) : error;
  }
}

async function readBytes(stream: AsyncIterable<Buffer>, source: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      size += chunk.length;
      if (size > EVENT_MEGABYTES * 2 ** 20)
        throw new Error(`it is over Lambda's limit of ${EVENT_MEGABYTES} MB`);
      chunks.push(chunk);
    }
  } catch (error) {
    throw new CannotRunError(`Cannot read ${source}: ${messageOf(error)}. Give one event, as a JSON file.`);
  }
  return Buffer.concat(chunks);
}

function eventIn(bytes: Buffer, source: string): unknown {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw new CannotRunError(
      `${source} is not JSON in UTF-8: ${messageOf(error)}. ` +
        `An event looks like {"promptType": "ORCHESTRATION", "invokeModelRawResponse": "<answer>Hello"}.`,
    );
  }
}
