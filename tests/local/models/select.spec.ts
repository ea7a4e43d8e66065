import assert from "node:assert/strict";
import type { ConverseRequest } from "../../../bedrock/converse";
import { selectModel } from "../../../local/models/select";
import { standIn } from "../../../local/models/stand-in/stand-in";
import { converseStream } from "../../../local/services/bedrock-stream";
import { startPeer } from "../../support/peer";

const stack = { region: "us-east-1", setup: {} };

const REQUEST: ConverseRequest = {
  modelId: "us.amazon.nova-lite-v1:0",
  system: [{ text: "Be brief." }],
  messages: [
    { role: "user", content: [{ text: "Weather?" }] },
    {
      role: "assistant",
      content: [{ toolUse: { toolUseId: "1", name: "weather", input: { city: "Oslo" } } }],
    },
    { role: "user", content: [{ toolResult: { toolUseId: "1", content: [{ text: "Snow" }] } }] },
  ],
  inferenceConfig: { maxTokens: 50, temperature: 0, topP: 0.9, stopSequences: ["END"] },
  toolConfig: {
    tools: [
      { toolSpec: { name: "weather", description: "Tells it", inputSchema: { json: { type: "object" } } } },
    ],
  },
  additionalModelRequestFields: { inferenceConfig: { topK: 1 } },
  outputConfig: {
    textFormat: {
      type: "json_schema",
      structure: { jsonSchema: { name: "reply", schema: '{"type":"object"}' } },
    },
  },
};

const completion = (message: object, finish_reason = "stop") =>
  Response.json({ choices: [{ message, finish_reason }], usage: { prompt_tokens: 7, completion_tokens: 2 } });

describe("--model", () => {
  let answer: Response | ((body: any) => Response);
  let peer: Awaited<ReturnType<typeof startPeer>>;
  beforeEach(
    async () =>
      (peer = await startPeer(async (sent) =>
        typeof answer === "function" ? answer(await sent.json()) : answer,
      )),
  );
  afterEach(() => peer.close());
  const openAi = () =>
    selectModel("openai:m", stack, { OPENAI_BASE_URL: `${peer.endpoint}/v1/`, OPENAI_API_KEY: "sk-key" })
      .model;

  it("labels the stand-in, and names the flag for a real model", () => {
    const { label, isStandIn } = selectModel("stand-in", stack, {});
    assert.deepEqual([isStandIn, /not a language model.*--model/.test(label)], [true, true]);
  });

  for (const flag of ["gpt", "ollama", "ollama:", "bedrock:", ""]) {
    it(`refuses "${flag}"`, () =>
      assert.throws(() => selectModel(flag, stack, {}), /is not a model. --model takes/));
  }

  it("names a variable that is missing or wrong", () => {
    assert.throws(() => selectModel("openai:m", stack, {}), /Set OPENAI_API_KEY/);
    assert.throws(
      () => selectModel("openai:m", stack, { OPENAI_BASE_URL: "localhost:1" }),
      /OPENAI_BASE_URL must be/,
    );
  });

  it("turns a Converse request into a chat completion, and back", async () => {
    answer = completion({
      content: null,
      tool_calls: [{ id: "2", function: { name: "weather", arguments: '{"city":"Rome"}' } }],
    });
    assert.deepEqual(await openAi()(REQUEST), {
      output: {
        message: {
          role: "assistant",
          content: [{ toolUse: { toolUseId: "2", name: "weather", input: { city: "Rome" } } }],
        },
      },
      stopReason: "tool_use",
      usage: { inputTokens: 7, outputTokens: 2 },
    });
    const [{ url, headers, body }] = peer.received;
    assert.deepEqual(
      [url, headers.get("authorization")],
      [`${peer.endpoint}/v1/chat/completions`, "Bearer sk-key"],
    );
    assert.deepEqual(JSON.parse(body), {
      model: "m",
      max_tokens: 50,
      temperature: 0,
      top_p: 0.9,
      stop: ["END"],
      messages: [
        { role: "system", content: "Be brief." },
        { role: "user", content: "Weather?" },
        {
          role: "assistant",
          content: "",
          tool_calls: [
            { id: "1", type: "function", function: { name: "weather", arguments: '{"city":"Oslo"}' } },
          ],
        },
        { role: "tool", tool_call_id: "1", content: "Snow" },
      ],
      tools: [
        {
          type: "function",
          function: { name: "weather", description: "Tells it", parameters: { type: "object" } },
        },
      ],
      response_format: { type: "json_schema", json_schema: { name: "reply", schema: { type: "object" } } },
    });
  });

  it("reports output that was cut, and a call that is not JSON", async () => {
    answer = completion({ content: "Sno" }, "length");
    assert.equal((await openAi()(REQUEST)).stopReason, "max_tokens");
    answer = completion({ tool_calls: [{ function: { name: "weather", arguments: "{" } }] });
    assert.equal((await openAi()(REQUEST)).stopReason, "malformed_tool_use");
  });

  it("gives the cause when the server refuses, without the key", async () => {
    answer = new Response("Bad key sk-key", { status: 401 });
    await assert.rejects(openAi()(REQUEST), { name: "CannotRunError", message: /HTTP 401: Bad key \[key\]/ });
    answer = new Response("<html>");
    await assert.rejects(openAi()(REQUEST), /did not answer with a chat completion/);
    answer = new Response("", { status: 429 });
    await assert.rejects(openAi()(REQUEST), { name: "ThrottlingException" });
  });

  const events = (...parts: object[]) =>
    new Response(
      parts.map((part) => `: ping\r\ndata: ${JSON.stringify(part)}\r\n\r\n`).join("") + "data: [DONE]\n\n",
      {
        headers: { "content-type": "text/event-stream" },
      },
    );
  const chunk = (delta: object, finish_reason?: string) => ({ choices: [{ delta, finish_reason }] });

  it("streams text, and joins a call's fragments", async () => {
    answer = events(
      chunk({ content: "Let" }),
      chunk({ content: " me", reasoning: "Private" }),
      chunk({ tool_calls: [{ index: 0, id: "2", function: { name: "weather", arguments: '{"city":' } }] }),
      chunk({ tool_calls: [{ index: 0, function: { arguments: '"Rome"}' } }] }, "tool_calls"),
      { choices: [], usage: { prompt_tokens: 7, completion_tokens: 2 } },
    );
    const pieces: string[] = [];
    const { output, stopReason, usage } = await openAi()(REQUEST, undefined, (text) => pieces.push(text));
    assert.deepEqual(
      [
        pieces,
        output.message.content,
        stopReason,
        usage.inputTokens,
        JSON.parse(peer.received[0].body).stream,
      ],
      [
        ["Let", " me"],
        [{ text: "Let me" }, { toolUse: { toolUseId: "2", name: "weather", input: { city: "Rome" } } }],
        "tool_use",
        7,
        true,
      ],
    );
  });

  it("takes no stream that was cut, or that failed, for an answer", async () => {
    answer = events(chunk({ content: "Sno" }));
    await assert.rejects(
      openAi()(REQUEST, undefined, () => {}),
      /stopped before its answer ended/,
    );
    answer = events(chunk({ content: "Sno" }), { error: { message: "Out of memory" } });
    await assert.rejects(
      openAi()(REQUEST, undefined, () => {}),
      /Out of memory/,
    );
  });

  it("stops reading when the call is aborted", async () => {
    const first = Buffer.from(`data: ${JSON.stringify(chunk({ content: "Sno" }))}\n\n`);
    const body = new ReadableStream({ start: (controller) => controller.enqueue(first) });
    answer = new Response(body, { headers: { "content-type": "text/event-stream" } });
    const leave = new AbortController();
    await assert.rejects(
      openAi()(REQUEST, leave.signal, () => leave.abort()),
      { name: "AbortError" },
    );
  });

  it("drops or renames what a 400 names, once, and then stops the text itself", async () => {
    answer = (body) => {
      const refused = ["max_tokens", "temperature", "top_p", "stop"].find((name) => name in body);
      return refused
        ? Response.json({ error: { message: `Unsupported parameter: '${refused}'` } }, { status: 400 })
        : events(chunk({ content: "Snow E" }), chunk({ content: "ND more" }, "stop"));
    };
    const model = openAi();
    await model(REQUEST);
    const pieces: string[] = [];
    const { output, stopReason } = await model(REQUEST, undefined, (text) => pieces.push(text));
    assert.deepEqual(
      [pieces, output.message.content, stopReason],
      [["Snow "], [{ text: "Snow " }], "stop_sequence"],
    );
    assert.deepEqual(
      [peer.received.length, JSON.parse(peer.received[5].body).max_completion_tokens],
      [6, 50],
    );
  });

  it("warns once when Ollama read far less than it was sent", async () => {
    answer = () => completion({ content: "Snow" });
    const warnings: string[] = [];
    const { model } = selectModel("ollama:m", stack, { OLLAMA_HOST: peer.endpoint }, (text) =>
      warnings.push(text),
    );
    await model(REQUEST);
    assert.equal(warnings.length, 0);
    const long = { ...REQUEST, system: [{ text: "Be brief. ".repeat(4000) }] };
    await model(long).then(() => model(long));
    assert.deepEqual(
      warnings.map((text) => /read 7 tokens.*OLLAMA_CONTEXT_LENGTH/.test(text)),
      [true],
    );
  });

  it("finds Ollama at OLLAMA_HOST, and says when it has gone", async () => {
    const own = await startPeer(() => completion({ content: "Snow" }));
    const { model } = selectModel("ollama:tiny:1b", stack, { OLLAMA_HOST: new URL(own.endpoint).host });
    await model(REQUEST).finally(own.close);
    assert.equal(JSON.parse(own.received[0].body).model, "tiny:1b");
    await assert.rejects(model(REQUEST), {
      name: "CannotRunError",
      message: /could not be reached: .+\n.*ollama serve/,
    });
  });

  describe("bedrock", () => {
    beforeEach(() => (process.env.AWS_ENDPOINT_URL = peer.endpoint));
    afterEach(() => delete process.env.AWS_ENDPOINT_URL);

    it("sends another model only what it takes", async () => {
      answer = await converseStream(
        standIn({ orchestration: () => "Snow" }),
        REQUEST,
        new AbortController().signal,
      );
      const pieces: string[] = [];
      const { model } = selectModel("bedrock:anthropic.claude-haiku-4-5", stack);
      const { output } = await model(REQUEST, undefined, (text) => pieces.push(text));
      assert.deepEqual(pieces, ["Snow"]);
      const [{ url, body }] = peer.received;
      const { inferenceConfig, additionalModelRequestFields } = JSON.parse(body);
      assert.deepEqual(output.message.content, [{ text: "Snow" }]);
      assert.match(url, /model\/anthropic.claude-haiku-4-5\/converse-stream$/);
      assert.deepEqual(
        [inferenceConfig, additionalModelRequestFields],
        [{ maxTokens: 50, temperature: 0, stopSequences: ["END"] }, undefined],
      );
    });

    it("cannot run without access", async () => {
      answer = Response.json(
        { message: "No access." },
        { status: 403, headers: { "x-amzn-errortype": "AccessDeniedException" } },
      );
      await assert.rejects(selectModel("bedrock", stack).model(REQUEST), {
        name: "CannotRunError",
        message: /nova-lite.*No access/,
      });
    });
  });
});
