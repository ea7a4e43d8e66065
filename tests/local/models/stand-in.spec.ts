import assert from "node:assert/strict";
import fc from "fast-check";
import * as z from "zod";
import { textOf, type ConverseRequest } from "../../../bedrock/converse";
import { fillSchema } from "../../../local/models/stand-in/fill-schema";
import { readPrompt } from "../../../local/models/stand-in/prompt";
import { standIn } from "../../../local/testing";

const request = (text: string, more: Partial<ConverseRequest> = {}): ConverseRequest => ({
  modelId: "any",
  messages: [{ role: "user", content: [{ text }] }],
  inferenceConfig: { maxTokens: 500 },
  ...more,
});

const spec = (name: string, description: string, properties: Record<string, object>) => ({
  toolSpec: { name, description, inputSchema: { json: { properties, required: Object.keys(properties) } } },
});

const toolConfig = {
  tools: [
    spec("w__weather", "The weather in a city", {
      city: { type: "string" },
      unit: { description: 'One of: "celsius", "kelvin".' },
    }),
    spec("t__tables", "Book tables at a restaurant", { guests: { type: "integer" } }),
  ],
};

const contentFor = async (sent: ConverseRequest) => (await standIn()(sent)).output.message.content;

describe("the stand-in", () => {
  const STAGES = {
    preProcessing: "Put a letter in <category> tags. <question>Hi</question>",
    orchestration: "<question>What do <category> and <latest_response> mean?</question>",
    knowledgeBase: "<search_results>x</search_results><query>y</query>",
    postProcessing: "<question>Hi</question><latest_response>Hello</latest_response>",
    memory: "Write a <summary>. <conversation><user>Hi</user></conversation>",
  };
  for (const [stage, text] of Object.entries(STAGES)) {
    it(`knows ${stage} by its tags, not by its metadata`, () => {
      assert.equal(readPrompt(request(text, { requestMetadata: { stage: "POST_PROCESSING" } })).stage, stage);
    });
  }

  it("calls the tool that fits best, with values from the question", async () => {
    const call = async (question: string) => (await contentFor(request(question, { toolConfig })))[0].toolUse;
    const { name, input } = (await call("Book a table for 4"))!;
    assert.deepEqual([name, input], ["t__tables", { guests: 4 }]);
    assert.equal(((await call("Weather in Oslo, in kelvin"))!.input as any).unit, "kelvin");
    assert.equal(await call("Good morning"), undefined);
  });

  it("fills nested parameters, and asks for one that the question lacks", async () => {
    const line = z.object({ sku: z.string(), count: z.int() });
    const json = z.toJSONSchema(
      z.object({ order: z.object({ lines: z.array(line), reason: z.enum(["late", "broken"]) }) }),
    );
    const refunds = {
      tools: [{ toolSpec: { name: "refund", description: "Refund", inputSchema: { json } } }],
    };
    const said = async (question: string) =>
      (await contentFor(request(question, { toolConfig: refunds })))[0];
    assert.deepEqual((await said("Refund broken B7, 2 of them")).toolUse!.input, {
      order: { lines: [{ sku: "B7", count: 2 }], reason: "broken" },
    });
    assert.equal((await said("Refund B7")).text, "<answer>Which count do you mean?</answer>");
  });

  it("cannot see a question that the template lost", async () => {
    assert.equal(
      textOf(await contentFor(request("Answer <question></question>", { toolConfig }))),
      "<answer>You said: </answer>",
    );
  });

  const CUTS: [ConverseRequest["inferenceConfig"], string, string][] = [
    [{ maxTokens: 99, stopSequences: ["absent"] }, "<answer>You said: Hi</answer>", "end_turn"],
    [{ maxTokens: 99, stopSequences: ["</answer>", ":"] }, "<answer>You said", "stop_sequence"],
    [{ maxTokens: 2, stopSequences: [":"] }, "<answer>", "max_tokens"],
  ];
  for (const [inferenceConfig, text, reason] of CUTS) {
    it(`ends with ${reason}`, async () => {
      const { output, stopReason } = await standIn()(request("Hi", { inferenceConfig }));
      assert.deepEqual([textOf(output.message.content), stopReason], [text, reason]);
    });
  }

  it("lets a project speak where it wants to", async () => {
    const model = standIn({ orchestration: ({ question }) => (question === "Ping" ? "Pong" : undefined) });
    assert.equal(textOf((await model(request("Ping"))).output.message.content), "Pong");
    assert.match(textOf((await model(request("Hi"))).output.message.content), /You said: Hi/);
  });

  it("fills any schema with a value that fits", () => {
    const leaf = fc.constantFrom<z.ZodType>(
      ...[z.string(), z.string().min(9), z.string().max(2), z.url(), z.email(), z.iso.date(), z.uuid()],
      ...[
        z.int(),
        z.number().positive(),
        z.int().min(3),
        z.number().max(-1),
        z.number().gt(0).lt(1),
        z.int().negative(),
      ],
      ...[z.boolean(), z.enum(["a", "b"]), z.literal(4), z.null()],
    );
    const { schema } = fc.letrec<{ schema: z.ZodType }>((tie) => ({
      schema: fc.oneof(
        { maxDepth: 3 },
        leaf,
        tie("schema").map((item) => z.array(item).min(1)),
        tie("schema").map((item) => item.nullable()),
        fc.tuple(tie("schema"), tie("schema")).map(([a, b]) => z.object({ a, b: b.optional() })),
      ),
    }));
    fc.assert(fc.property(schema, (each) => void each.parse(fillSchema(z.toJSONSchema(each), "Hello", []))));
  });

  it("takes from a tool's result only what fits", () => {
    const schema = z.toJSONSchema(
      z.object({ text: z.string(), pets: z.array(z.object({ name: z.string() })) }),
    );
    const filled = fillSchema(schema, "Two.", [{ pets: [{ name: "Rex", age: 3 }, { age: 1 }] }]);
    assert.deepEqual(filled, { text: "Two.", pets: [{ name: "Rex" }] });
  });
});
