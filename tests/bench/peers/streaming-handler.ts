/** Makes a peer's turn into a Lambda that streams lines as ours does. `show` takes the message so far. */
export function streamingHandler(history, answer) {
  return globalThis.awslambda.streamifyResponse(async ({ conversationId, message }, stream) => {
    const send = (line) => stream.write(`${JSON.stringify(line)}\n`);
    let shown = 0;
    const { reply, messages } = await answer(await history.load(conversationId), message, (text = "") => {
      if (text.length <= shown) return;
      send({ type: "event", event: { type: "delta", text: text.slice(shown) } });
      shown = text.length;
    });
    await history.save(conversationId, messages);
    send({ type: "reply", reply });
    stream.end();
  });
}
