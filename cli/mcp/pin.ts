import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  PIN_COMMAND,
  PIN_FILE,
  PinFileError,
  pinFileText,
  PINNING_KEY,
  type Pins,
  readPins,
} from "../../components/mcp/pin-file";
import { CannotRunError, messageOf } from "../../local/errors";
import { mcpServersOf } from "../../local/mcp-servers";
import { evaluateStack, type Stack } from "../../local/stack";
import { ExitStatus } from "../exit-status";
import { counted } from "../report/terminal";
import { changesText } from "./changes";
import { livePins } from "./live-pins";

export interface PinOptions {
  stack: string;
  check?: boolean;
  keepUnused?: boolean;
  local?: boolean;
}

export async function pin(options: PinOptions): Promise<void> {
  const stack = await evaluateStack({ stack: options.stack, config: { [PINNING_KEY]: "true" } });
  const { text, status } = await pinStack(stack, options);
  console.log(text);
  process.exitCode = status;
}

/** Nothing is written unless every tool could be pinned. */
export async function pinStack(stack: Stack, options: Omit<PinOptions, "stack">) {
  const servers = mcpServersOf(stack.resources);
  if (servers.length === 0)
    throw new CannotRunError(`No agent in the stack ${stack.name} has \`mcp\`, so there is nothing to pin.`);
  const before = explained((): Pins => readPins(stack.workingDirectory) ?? new Map<string, never>());
  const { pins, missing } = await livePins(stack, servers, options.local ?? false);
  const pinned = counted([...pins.values()].flat().length, "tool");
  if (missing.length > 0)
    return { text: [...missing, "Nothing was written."].join("\n"), status: ExitStatus.failed };

  const after = options.keepUnused ? withUnused(pins, before) : pins;
  const changes = changesText(before, after);
  const source = options.local ? "the local stand-ins" : "the servers";
  if (!changes) return { text: `${PIN_FILE} matches ${source}: ${pinned}.`, status: ExitStatus.fine };
  if (options.check) {
    const text = `${changes}\n\n${PIN_FILE} does not match ${source}. Run ${PIN_COMMAND}, and review the change.`;
    return { text, status: ExitStatus.failed };
  }
  explained(() => writeFileSync(join(stack.workingDirectory, PIN_FILE), pinFileText(after)));
  const text = `${changes}\n\nPinned ${pinned} from ${source} in ${PIN_FILE}. Review it, and commit it.`;
  return { text, status: ExitStatus.fine };
}

function withUnused(pins: Pins, before: Pins): Pins {
  const all = new Map(pins);
  for (const [server, tools] of before) {
    const used = pins.get(server) ?? [];
    all.set(server, [...used, ...tools.filter(({ name }) => !used.some((tool) => tool.name === name))]);
  }
  return all;
}

function explained<Value>(useFile: () => Value): Value {
  try {
    return useFile();
  } catch (error) {
    const message = messageOf(error);
    throw new CannotRunError(
      error instanceof PinFileError ? message : `Cannot write ${PIN_FILE}: ${message}.`,
    );
  }
}
