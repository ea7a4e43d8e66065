/** Makes a peer's turn into a Lambda that streams lines as ours does. `show` takes the message so far. */
export function streamingHandler(answer) {
  return globalThis.awslambda.streamifyResponse(async ({ message }, stream) => {
    const send = (line) => stream.write(`${JSON.stringify(line)}\n`);
    let shown = 0;
    const reply = await answer(message, (text = "") => {
      if (text.length <= shown) return;
      send({ type: "event", event: { type: "delta", text: text.slice(shown) } });
      shown = text.length;
    });
    send({ type: "reply", reply });
    stream.end();
  });
}
