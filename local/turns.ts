import { randomUUID } from "node:crypto";
import type { TracePart } from "../bedrock/trace";
import { turnError } from "../functions/turn/turn-error";
import type { TurnEnd, TurnError, TurnEvent, TurnRequest } from "../functions/protocol/turn";
import type { LocalAgent, ObservedTurnEvent } from "./deployment-types";
import { CannotRunError } from "./errors";
import { parseFunctionName } from "./lambda/function-name";
import type { Functions, Observer } from "./lambda/functions";
import type { FunctionError } from "./lambda/messages";
import { turnEventReader } from "./turn-events";

/** Runs turns, and shows every turn to those who listen, whoever started it. */
export class Turns {
  private readonly listeners = new Set<(observed: ObservedTurnEvent) => void>();
  private readonly running = new Set<{ fault?: string }>();

  constructor(private readonly agents: readonly LocalAgent[]) {}

  subscribe(listener: (observed: ObservedTurnEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  observe(functionName: string, request: unknown): Observer | undefined {
    const agent = this.agents.find(
      ({ turnFunctionArn }) => parseFunctionName(turnFunctionArn).name === functionName,
    );
    if (!agent || this.listeners.size === 0) return undefined;
    const turn = { turnId: randomUUID(), agent: agent.name, request: request as TurnRequest };
    const tell = (event: TurnEvent) => this.listeners.forEach((listener) => listener({ ...turn, event }));
    return { onOutput: turnEventReader(tell), onError: (error) => tell(deathOf(error)) };
  }

  /** A fault in the setup is the same for every turn, so all that are under way end with it. False if none is. */
  fail(fault: string): boolean {
    for (const turn of this.running) turn.fault ??= fault;
    return this.running.size > 0;
  }

  async run(
    functions: Functions,
    agent: LocalAgent,
    request: TurnRequest,
    onTrace?: (trace: TracePart) => void,
  ) {
    const turn: { fault?: string; end?: TurnEnd } = {};
    const read = turnEventReader((event) => {
      if (event.type === "trace") onTrace?.(event.trace);
      else turn.end = event;
    });
    this.running.add(turn);
    try {
      const error = await functions.start(agent.turnFunctionArn, JSON.stringify(request), read);
      turn.end ??= error ? deathOf(error) : turnError("The turn function ended without a reply.");
    } catch (error) {
      turn.end = turnError(error);
    }
    this.running.delete(turn);
    if (turn.fault !== undefined) throw new CannotRunError(turn.fault);
    return turn.end;
  }
}

function deathOf({ errorType, errorMessage }: FunctionError): TurnError {
  return turnError(`${errorType}: ${errorMessage}`);
}
