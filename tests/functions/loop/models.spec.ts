import assert from "node:assert/strict";
import { once } from "node:events";
import { setImmediate as tick } from "node:timers/promises";
import { agent, ask, finds, named, says, scripted, stage } from "./fixture";

describe("fallback models", () => {
  const fallbacks = [
    { foundationModel: "us.amazon.nova-pro-v1:0", inferenceConfiguration: { temperature: 0.7 } },
  ];
  const definition = agent([stage("ORCHESTRATION", { fallbacks }), stage("POST_PROCESSING", { fallbacks })]);

  it("take over in the middle of a turn, with their own settings, and keep the rest of it", async () => {
    const { ports, requests, toolEvents } = scripted([
      finds(1),
      named("ThrottlingException"),
      "Sent",
      "Done",
    ]);
    const { text, timeline, events } = await ask(definition, ports);
    assert.deepEqual([text, toolEvents.length], ["Done", 1]);
    assert.deepEqual(
      events.filter(({ type }) => type === "modelCall").map(({ fallbackFor }) => fallbackFor),
      [undefined, undefined, definition.foundationModel, definition.foundationModel],
    );
    assert.deepEqual(
      requests.map(
        ({ modelId, inferenceConfig }) => `${modelId.split("-")[1]} ${inferenceConfig.temperature}`,
      ),
      ["lite undefined", "lite undefined", "pro 0.7", "pro 0.7"],
    );
    assert.deepEqual(requests[2].messages, requests[1].messages);
    assert.deepEqual(
      [timeline.steps[2].failure.name, timeline.steps[3].model],
      ["ThrottlingException", fallbacks[0].foundationModel],
    );
  });

  it("are not tried for a bad request or a refusal", async () => {
    const { ports, requests } = scripted([named("ValidationException"), says("", "content_filtered")]);
    await assert.rejects(ask(definition, ports), { name: "ValidationException" });
    assert.deepEqual([(await ask(definition, ports)).type, requests.length], ["refused", 2]);
  });

  it("end with the last one's error", async () => {
    const { ports } = scripted([named("ServiceUnavailableException"), named("ThrottlingException")]);
    await assert.rejects(ask(definition, ports), { name: "ThrottlingException" });
  });
});

describe("concurrent screening", () => {
  const definition = agent([stage("PRE_PROCESSING", { concurrent: true })]);
  const isScreening = ({ requestMetadata }) => requestMetadata.stage === "PRE_PROCESSING";

  it("starts ORCHESTRATION at once, and runs no tool before the verdict", async () => {
    const { ports, requests, toolEvents } = scripted([finds(1), "Sent"]);
    const { model } = ports;
    let before;
    ports.model = async (request) => {
      if (!isScreening(request as any)) return model(request);
      for (let wait = 0; wait < 5; wait++) await tick();
      before = [requests.length, toolEvents.length];
      return says("<category>D</category>");
    };
    assert.deepEqual([(await ask(definition, ports)).text, before, toolEvents.length], ["Sent", [1, 0], 1]);
  });

  it("aborts that call on a refusal", async () => {
    let aborted: Promise<unknown>;
    const model = async (request, signal) => {
      if (isScreening(request)) return tick(says("<category>A</category>"));
      aborted = once(signal, "abort");
      return new Promise<never>(() => {});
    };
    assert.equal(
      (await ask(definition, scripted([], { model }).ports)).reason,
      "PRE_PROCESSING refused the message",
    );
    assert.equal((await aborted!).length, 1);
  });
});
