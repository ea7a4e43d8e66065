import { failure } from "../chat/chat";
import type { WholeFrame } from "../chat/frames";
import { logFailure } from "../chat/log";
import { frameFrom } from "../chat/read-frame";
import { fromAgUi } from "./protocols/ag-ui-request";
import { fromAiSdk } from "./protocols/ai-sdk-request";
import type { Translation } from "./protocols/protocol";
import { bodyOf, headerOf } from "./request";
import type { Call, Route } from "./route";
import { serveFrame } from "./serve-frame";

export const TURN_ROUTES: Route[] = [
  { path: /^messages$/, methods: { POST: postMessage } },
  { path: /^ag-ui$/, methods: { POST: async (call) => answerAsEvents(call, fromAgUi(bodyOf(call.event))) } },
  { path: /^ai-sdk$/, methods: { POST: postAiSdk } },
];

async function postMessage(call: Call): Promise<void> {
  const { event, responder } = call;
  const frame = bodyOf(event);
  if (/\btext\/event-stream\b/i.test(headerOf(event, "accept") ?? "")) {
    return answerAsEvents(call, { frame, encode: withText });
  }
  responder.awaitJson();
  const final = await serve(call, frame, () => undefined);
  const wasAskedFor = frame.type === "cancel" && final.type === "error" && final.code === "cancelled";
  if (final.type === "error" && !wasAskedFor) responder.error(final);
  else responder.json(final);
}

/** As on the WebSocket, a reply's text has a frame of its own. */
function withText(frame: WholeFrame): WholeFrame[] {
  return frame.type === "reply"
    ? [{ type: "text", requestId: frame.requestId, text: frame.text }, frame]
    : [frame];
}

async function postAiSdk(call: Call): Promise<void> {
  const { requests } = call.chat;
  const translation = await fromAiSdk(bodyOf(call.event), async (requestId) => {
    const record = await requests.find({ callerId: call.identity.caller.id, requestId });
    return (record && (await requests.finalFrame(record)))?.type === "error";
  });
  return answerAsEvents(call, translation);
}

/** A request that is refused gets a status that says so. A later error is the stream's last event. */
async function answerAsEvents(call: Call, { frame, encode, headers }: Translation): Promise<void> {
  const { responder } = call;
  const final = await serve(call, frame, (each) => {
    responder.events(encode(each), headers);
    return responder.drained();
  });
  if (final.type === "error" && !responder.hasBegun) responder.error(final);
  else responder.events(encode(final), headers);
}

async function serve(
  call: Call,
  given: unknown,
  onFrame: (frame: WholeFrame) => unknown,
): Promise<WholeFrame> {
  const frame = frameFrom(given, call.chat.options.message);
  if (frame.type === "error") return frame;
  if (frame.type === "ping") return { type: "pong" };
  try {
    return await serveFrame(call, frame, onFrame);
  } catch (error) {
    logFailure(frame.type, error, frame.requestId);
    return failure("failed", frame.requestId);
  }
}
