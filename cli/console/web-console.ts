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
import { chatApiOf } from "./chat-api";
import { FEED_PATH, type FeedMessage, type Status } from "./messages";

/** Serves the page, and feeds it what the chat API tells no client. It outlives each deployment. */
export class WebConsole {
  /** The page sends nothing. */
  private readonly feed = new WebSocketServer({ noServer: true, maxPayload: 1 });
  private status?: Status;

  constructor(private readonly caller: Caller) {}

  attach(run: LocalRun): void {
    const { deployment, stack, agent, model } = run;
    this.status = {
      type: "status",
      deploymentId: randomUUID(),
      stack: `${stack.project}/${stack.name}`,
      agent: agent.name,
      runtime: agent.runtime,
      caller: this.caller.id,
      model: { label: model.label, isStandIn: model.isStandIn },
      chatUrl: chatApiOf(run)?.urlFor(this.caller),
      changed: [],
      isReloading: false,
    };
    deployment.addRoute(serveAsset);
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
    this.send({ type: "note", text });
  }

  /** The server lets in any local page, for the chat API's sake. Prompts are for the console's page alone. */
  private accept(request: IncomingMessage, socket: Duplex, head: Buffer): boolean {
    const { origin, host = "" } = request.headers;
    if (request.url !== FEED_PATH || origin !== `http://${host}`) return false;
    this.feed.handleUpgrade(request, socket, head, (page) => {
      page.on("error", () => page.terminate());
      page.send(JSON.stringify(this.status));
    });
    return true;
  }

  /** A direct call can give the turn function any payload at all. */
  private forward({ turnId, request, event }: ObservedTurnEvent): void {
    if (!isRecord(request) || typeof request.message !== "string") return;
    const { conversationId, message } = request;
    this.send({ type: "turn", turnId, conversationId, message, event });
  }

  private update(change: Partial<Status>): void {
    if (this.status) this.send(Object.assign(this.status, change));
  }

  private send(message: FeedMessage): void {
    for (const page of this.feed.clients) page.send(JSON.stringify(message));
  }
}
