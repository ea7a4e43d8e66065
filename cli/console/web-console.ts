import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { relative } from "node:path";
import type { Duplex } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { WebSocketServer } from "ws";
import { isRecord } from "../../bedrock/json";
import type { Caller } from "../../functions/protocol/turn";
import type { ObservedTurnEvent } from "../../local/deployment-types";
import type { LocalRun } from "../local-run";
import { serveAsset } from "./assets";
import { Backlog } from "./backlog";
import { chatApiOf } from "./chat-api";
import { FEED_PATH, type Status, type TurnMessage } from "./messages";
import { saveCase } from "./save-case";
import { servedBy } from "./served";

/** The page has these from the chat API. */
const DRAFTS = ["delta", "partial", "reset"];

/** Serves the page, and feeds it what the chat API tells no client. It outlives each deployment. */
export class WebConsole {
  /** The page sends nothing. */
  private readonly feed = new WebSocketServer({ noServer: true, maxPayload: 1 });
  private readonly backlog = new Backlog();
  private sequence = 0;
  private status?: Status;

  constructor(private readonly caller: Caller) {}

  attach(run: LocalRun): void {
    const { deployment, stack } = run;
    this.status = {
      type: "status",
      deploymentId: randomUUID(),
      served: servedBy(run, this.caller),
      chatUrl: chatApiOf(run)?.urlFor(this.caller),
      notes: stack.notes,
      changed: [],
      isReloading: false,
    };
    deployment.addRoute(serveAsset);
    deployment.addRoute(saveCase);
    deployment.onUpgrade((...upgrade) => this.accept(...upgrade));
    deployment.onTurnEvent((observed) => this.forward(observed));
  }

  reloading(): void {
    this.update({ isReloading: true, failure: undefined });
  }

  reloaded(files: string[]): void {
    this.update({ changed: files.map((file) => relative(".", file)) });
  }

  failed(message: string): void {
    this.update({ isReloading: false, failure: stripVTControlCharacters(message) });
  }

  note(text: string): void {
    this.update({ notes: [...new Set([...(this.status?.notes ?? []), text])] });
  }

  /** The server lets in any local page, for the chat API's sake. Prompts are for the console's page alone. */
  private accept(request: IncomingMessage, socket: Duplex, head: Buffer): boolean {
    const { origin, host = "" } = request.headers;
    if (request.url !== FEED_PATH || origin !== `http://${host}`) return false;
    this.feed.handleUpgrade(request, socket, head, (page) => {
      page.on("error", () => page.terminate());
      for (const message of [JSON.stringify(this.status), ...this.backlog.messages]) page.send(message);
    });
    return true;
  }

  /** A direct call can give the turn function any payload at all. */
  private forward({ request, event }: ObservedTurnEvent): void {
    if (!isRecord(request) || typeof request.requestId !== "string") return;
    if (event.type === "event" && DRAFTS.includes(event.event.type)) return;
    const { requestId } = request;
    const message: TurnMessage = { type: "turn", requestId, sequence: ++this.sequence, event };
    const json = JSON.stringify(message);
    this.backlog.add(requestId, json);
    this.send(json);
  }

  private update(change: Partial<Status>): void {
    if (this.status) this.send(JSON.stringify(Object.assign(this.status, change)));
  }

  private send(json: string): void {
    for (const page of this.feed.clients) page.send(json);
  }
}
