import type { ClientFrame, WholeFrame } from "../functions/chat/frames";
import { ChatError } from "./chat-error";
import { Connection, type Address, type SocketClass } from "./connection";

export interface ConnectionOptions extends Address {
  /** Needed before Node 22: pass the `ws` package's. @default the global WebSocket */
  WebSocket?: SocketClass;
  /** How often an idle socket is pinged. API Gateway closes one after ten minutes. @default 240 */
  keepAliveSeconds?: number;
  /** How often a waiting request is asked after, and how long the server has to answer. @default 15 */
  patienceSeconds?: number;
  /** Failed connections in a row before waiting requests are given up. @default 6 */
  attempts?: number;
}

/** What the connection needs of the requests that use it. */
interface Traffic {
  /** For each unfinished request, the frame that asks after it. */
  outstanding(): ClientFrame[];
  received(frame: WholeFrame): void;
  dropped(): void;
  gaveUp(cause: unknown): void;
}

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 8_000;

/** Keeps a connection alive, and replaces it when it is lost while requests are waiting. */
export class KeptConnection {
  private readonly WebSocket: SocketClass;
  private readonly patienceMs: number;
  private connection?: Connection;
  private timer?: ReturnType<typeof setTimeout>;
  private failures = 0;
  private heard = false;

  constructor(
    private readonly options: ConnectionOptions,
    private readonly traffic: Traffic,
  ) {
    const WebSocket = options.WebSocket ?? (globalThis as { WebSocket?: SocketClass }).WebSocket;
    if (!WebSocket)
      throw new TypeError('There is no global WebSocket. Pass `WebSocket` from the "ws" package.');
    this.WebSocket = WebSocket;
    this.patienceMs = (options.patienceSeconds ?? 15) * 1000;
  }

  /** Sends an outstanding request's frame, now or when a connection opens. */
  send(frame: ClientFrame): void {
    if (this.timer === undefined) {
      this.connect();
      return;
    }
    this.connection?.send(frame);
    if (this.connection && this.traffic.outstanding().length === 1) this.expectAnswer();
  }

  /** Drops the connection. Another is opened, after a growing pause, if any request is waiting. */
  replace(cause: unknown): void {
    const failures = this.failures + 1;
    this.close();
    if (this.traffic.outstanding().length === 0) return;
    // A ChatError says that no further attempt could do better.
    if (cause instanceof ChatError || failures >= (this.options.attempts ?? 6)) {
      this.traffic.gaveUp(cause);
      return;
    }
    this.failures = failures;
    const pause = Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), LONGEST_RETRY_MS);
    this.after(pause * (0.5 + Math.random() / 2), () => this.connect());
  }

  close(): void {
    clearTimeout(this.timer);
    this.connection?.close();
    this.timer = this.connection = undefined;
    this.failures = 0;
    this.traffic.dropped();
  }

  private connect(): void {
    this.connection = new Connection(this.WebSocket, this.options, {
      opened: () => this.probe(),
      lost: (cause) => this.replace(cause),
      received: (frame) => {
        this.heard = true;
        // Only an answer shows that a connection works: one can open, and then refuse everything.
        if (frame.type !== "error" || frame.code !== "token_expired") this.failures = 0;
        this.traffic.received(frame);
      },
    });
    this.expectAnswer();
  }

  /** Asking after a request also recovers a frame that was lost, and ends a turn whose worker is gone. */
  private probe(): void {
    const frames = this.traffic.outstanding();
    for (const frame of frames.length > 0 ? frames : [{ type: "ping" } as const])
      this.connection?.send(frame);
    this.expectAnswer();
  }

  private expectAnswer(): void {
    this.heard = false;
    this.after(this.patienceMs, () => {
      if (!this.heard) this.replace("The server did not answer.");
      else if (this.traffic.outstanding().length > 0) this.probe();
      else this.after((this.options.keepAliveSeconds ?? 240) * 1000, () => this.probe());
    });
  }

  private after(ms: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, ms);
  }
}
