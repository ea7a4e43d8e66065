import type { Chat } from "./chat";
import { ownerOf } from "./connections";
import type { DraftFrame, InterimFrame } from "./frames";
import { Outbox } from "./outbox";
import type { RequestRecord } from "./requests";
import type { Delivery } from "./sockets";

/** Sends a running request's frames to whichever connection its client has now. */
export class SocketFeed {
  private readonly outbox: Outbox;
  private connectionId: string | null;
  private delivery: Delivery = "sent";
  private quiet = false;
  private ending = false;
  private text = "";
  private partial?: DraftFrame;

  constructor(
    private readonly chat: Chat,
    private readonly record: RequestRecord,
    private readonly streams: boolean,
  ) {
    this.connectionId = record.connectionId;
    this.outbox = new Outbox((frame) => this.write(frame), chat.timing.frameMs);
  }

  /** A frame shows whether its client is there. When none has gone out since the last look, the table is asked. */
  async isConnected(): Promise<boolean> {
    const { connectionId, quiet } = this;
    this.quiet = true;
    if (connectionId === null || this.delivery === "gone") return false;
    return !quiet || ownerOf(this.chat.table, connectionId).then(Boolean, () => true);
  }

  add(frame: InterimFrame): void {
    if (frame.type === "delta") this.text += frame.text;
    if (frame.type === "partial") this.partial = frame;
    if (frame.type === "reset") [this.text, this.partial] = ["", undefined];
    if (this.connectionId !== null) this.outbox.add(frame);
  }

  /** A client on a new connection, or one that may have missed a frame, is sent the draft from its start. */
  follow({ connectionId }: RequestRecord): void {
    if (connectionId === this.connectionId && this.delivery !== "failed") return;
    this.connectionId = connectionId;
    this.delivery = "sent";
    if (!this.streams) return;
    const { requestId } = this.record.ticket;
    this.outbox.add({ type: "reset", requestId });
    if (this.text !== "") this.outbox.add({ type: "delta", requestId, text: this.text });
    if (this.partial) this.outbox.add(this.partial);
  }

  /** Sends the rest of the draft, however long that takes. Only a frame that fails cuts it short. */
  drain(): Promise<void> {
    this.ending = true;
    return this.outbox.drain();
  }

  private async write(frame: InterimFrame): Promise<void> {
    const { connectionId } = this;
    // After a gap, more of the draft would only make it wrong, and more failures would hold up the final frame.
    const isPointless = this.delivery !== "sent" && (frame.type !== "progress" || this.ending);
    if (connectionId === null || isPointless) return;
    this.quiet = false;
    const delivery = await this.chat.send(connectionId, frame);
    if (delivery === "sent" || connectionId !== this.connectionId) return;
    this.delivery = delivery;
    if (delivery === "failed") return;
    // The client may be back already. A frame is not worth failing a turn for.
    const record = await this.chat.requests.find(this.record.ticket).catch(() => undefined);
    if (record) this.follow(record);
    if (frame.type === "progress" && this.connectionId !== connectionId) await this.write(frame);
  }
}
