import type {
  EndedFrame,
  EndFrame,
  MAX_FRAME_BYTES,
  MessageFrame,
  Progress,
  ReplyFrame,
  ResumeFrame,
  WholeFrame,
} from "../functions/chat/frames";
import { ChatError } from "./chat-error";
import { Link, type LinkOptions } from "./kept-connection";

const FRAME_LIMIT: typeof MAX_FRAME_BYTES = 32_768;

export interface ChatClientOptions extends LinkOptions {
  /** An IANA name. @default this device's */
  timeZone?: string;
}

export interface RequestOptions {
  /** Choose one and keep it, to `resume` the request after a page reload. @default a new UUID */
  requestId?: string;
  /** Stops the waiting. The turn itself runs on. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  onText?: (text: string) => void;
}

type RequestFrame = MessageFrame | EndFrame | ResumeFrame;

interface Waiting extends RequestOptions {
  /** What to send on a new connection: the request until it is accepted, then a `resume`. */
  frame: RequestFrame;
  resolve(frame: ReplyFrame | EndedFrame): void;
  reject(error: unknown): void;
}

/**
 * Talks to a ChatApi. It connects at the first request, and each request settles once, across reconnections.
 *
 * @example const { reply } = await new ChatClient<Reply>({ url, token }).send("c1", "Where is my order?");
 */
export class ChatClient<Reply = unknown> {
  private readonly waiting = new Map<string, Waiting>();
  private readonly link: Link;
  private readonly timeZone: string;

  constructor(private readonly options: ChatClientOptions) {
    this.timeZone = options.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
    this.link = new Link(options, {
      outstanding: () => [...this.waiting.values()].map(({ frame }) => frame),
      received: (frame) => this.receive(frame),
      gaveUp: (cause) =>
        this.rejectAll("disconnected", "Cannot reach the chat API. Check the URL and credentials.", cause),
    });
  }

  /** Runs one turn. A conversation begins with the first message under its id. */
  send(conversationId: string, message: string, options: RequestOptions = {}): Promise<ReplyFrame<Reply>> {
    const { requestId = crypto.randomUUID() } = options;
    const frame = { type: "message", requestId, conversationId, message, timeZone: this.timeZone } as const;
    return this.request(frame, options);
  }

  /** Collects the reply to a message that this caller sent earlier, from any client. */
  resume(requestId: string, options: Omit<RequestOptions, "requestId"> = {}): Promise<ReplyFrame<Reply>> {
    return this.request({ type: "resume", requestId }, options);
  }

  async end(conversationId: string): Promise<void> {
    await this.request({ type: "end", requestId: crypto.randomUUID(), conversationId }, {});
  }

  /** Closes the socket and rejects the waiting requests. A later request connects again. */
  close(): void {
    this.link.close();
    this.rejectAll("closed", "The client was closed.");
  }

  private async request<Final>(frame: RequestFrame, options: RequestOptions): Promise<Final> {
    const { requestId } = frame;
    const { signal } = options;
    signal?.throwIfAborted();
    const problem = this.problemWith(frame);
    if (problem) throw new ChatError({ code: "invalid_request", message: problem, requestId });
    const abort = () => this.take(requestId)?.reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    try {
      return (await new Promise<unknown>((resolve, reject) => {
        this.waiting.set(requestId, { ...options, frame, resolve, reject });
        this.link.send(frame);
      })) as Final;
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }

  /** What the server could not answer under this request's id. */
  private problemWith(frame: RequestFrame): string | undefined {
    if (typeof frame.requestId !== "string" || !/^[\w.:-]{1,128}$/.test(frame.requestId)) {
      return '`requestId` must be 1 to 128 letters, digits or "_.:-".';
    }
    if (this.waiting.has(frame.requestId)) return "A request with this `requestId` is already waiting.";
    const tooLong = new TextEncoder().encode(JSON.stringify(frame)).length > FRAME_LIMIT;
    return tooLong ? `The message is over a frame's limit of ${FRAME_LIMIT} bytes. Shorten it.` : undefined;
  }

  private receive(frame: WholeFrame): void {
    if (frame.type === "pong" || frame.requestId === undefined) return;
    const { requestId } = frame;
    const request = this.waiting.get(requestId);
    if (!request) return;
    switch (frame.type) {
      case "accepted":
        request.frame = { type: "resume", requestId };
        return;
      case "progress":
        return request.onProgress?.(
          frame.step === "tool" ? { step: "tool", tool: frame.tool } : { step: frame.step },
        );
      case "text":
        // A resume that crosses the reply brings the text a second time.
        this.waiting.set(requestId, { ...request, onText: undefined });
        return request.onText?.(frame.text);
      case "error":
        if (frame.code === "token_expired" && this.canRenew()) {
          this.link.replace(frame.message);
          return;
        }
        return this.take(requestId)?.reject(new ChatError(frame));
      case "reply":
      case "ended":
        return this.take(requestId)?.resolve(frame);
    }
  }

  private canRenew(): boolean {
    return typeof (this.options.token ?? this.options.url) === "function";
  }

  private take(requestId: string): Waiting | undefined {
    const request = this.waiting.get(requestId);
    this.waiting.delete(requestId);
    return request;
  }

  private rejectAll(code: ChatError["code"], message: string, cause?: unknown): void {
    for (const requestId of this.waiting.keys()) {
      this.take(requestId)?.reject(new ChatError({ code, message, requestId, cause }));
    }
  }
}
