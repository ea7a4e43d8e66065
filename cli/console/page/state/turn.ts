import type { Answer, PausedCall, PausedFrame, Progress, ReplyFrame } from "../../../../client";
import type { Served } from "../../messages";
import type { Mark } from "../marks";
import { TurnEvents } from "./turn-events";

export interface Failed {
  type: "error";
  /** Unset when it did not come from the chat API. */
  code?: string;
  message: string;
}

/** A turn's message, or the answers to one of its pauses. */
export interface TurnRequest {
  id: string;
  answered?: { call: PausedCall; answer: Answer }[];
}

export interface Pause extends PausedFrame {
  /** What is in each field of its form. */
  typed: Record<string, string>;
  /** Why the last answers were refused. */
  problem?: string;
}

/** All of a turn that is stored. Its events are not: they are large, and `dev` sends them again. */
export interface TurnData {
  number: number;
  message: string;
  conversationId: string;
  sentAt: string;
  served: Served;
  requests: TurnRequest[];
  /** The latest. It stays while its answers are on their way, as they may be refused. */
  pause?: Pause;
  draft?: { text: string; partial?: unknown };
  result?: ReplyFrame | Failed;
}

/** One message and all that came of it. The chat API gives its result, and the feed gives the rest. */
export class Turn {
  readonly events = new TurnEvents();
  progress?: Progress | { step: "stopping" };

  constructor(readonly data: TurnData) {}

  get request(): TurnRequest {
    return this.data.requests.at(-1) as TurnRequest;
  }

  get mark(): Mark {
    const { result, pause } = this.data;
    if (!result) return pause?.requestId === this.request.id ? "paused" : "running";
    if (result.type === "reply") return result.outcome;
    return result.code === "cancelled" ? "stopped" : "failed";
  }

  /** Whether the stand-in wrote its output, and estimated its token counts. */
  get isScripted(): boolean {
    return this.data.served.model.isStandIn;
  }

  /** Why it is not simply valid. */
  get reasons(): string[] {
    const [{ result }, { end }] = [this.data, this.events];
    if (result?.type !== "error") return result && end?.type === "reply" ? end.reasons : [];
    if (!result.code) return [result.message];
    const told = `${result.code}: ${result.message}`;
    return end?.type === "error" && end.detail ? [told, end.detail] : [told];
  }

  toJSON(): TurnData {
    return this.data;
  }
}
