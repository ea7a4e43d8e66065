import { FEED_PATH, type FeedMessage } from "../messages";

const RETRY_MS = 500;

interface Listener {
  receive(message: FeedMessage): void;
  /** A socket also closes as the page unloads. Only one that never opened shows that nothing is listening. */
  lost(isRefused: boolean): void;
}

/** Listens for as long as the page is open. Each reload of the stack closes the socket. */
export function followFeed(listener: Listener): void {
  const socket = new WebSocket(`ws://${location.host}${FEED_PATH}`);
  let isRefused = true;
  socket.addEventListener("open", () => (isRefused = false));
  socket.addEventListener("message", ({ data }) => listener.receive(JSON.parse(String(data)) as FeedMessage));
  socket.addEventListener("close", () => {
    listener.lost(isRefused);
    setTimeout(() => followFeed(listener), RETRY_MS);
  });
}
