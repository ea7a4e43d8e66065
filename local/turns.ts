import { randomUUID } from "node:crypto";
import { outputReader } from "../functions/turn/output-reader";
import { turnError } from "../functions/turn/turn-error";
import type { TurnEnd, TurnError, TurnRequest } from "../functions/protocol/turn";
import type { LocalAgent, ObservedTurnEvent, OnTurn, TurnNews } from "./deployment-types";
import { CannotRunError } from "./errors";
import { parseFunctionName } from "./lambda/function-name";
import type { Functions, Observer } from "./lambda/functions";
import type { FunctionError } from "./lambda/messages";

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
    const tell = (event: TurnNews) => this.listeners.forEach((listener) => listener({ ...turn, event }));
    const onOutput = outputReader({ onEvent: (event) => tell({ type: "event", event }), onEnd: tell });
    return { onOutput, onError: (error) => tell(deathOf(error)) };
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
    { onEvent = () => undefined, onTrace }: OnTurn = {},
  ) {
    const turn: { fault?: string; end?: TurnEnd } = {};
    const read = outputReader({ onEvent, onTrace, onEnd: (end) => (turn.end = end) });
    const payload = JSON.stringify({ ...request, report: onTrace ? ["events", "traces"] : ["events"] });
    this.running.add(turn);
    try {
      const error = await functions.start(agent.turnFunctionArn, payload, read);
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
