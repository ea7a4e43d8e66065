import assert from "node:assert/strict";
import { mock } from "node:test";
import { createMemoryStore } from "../../../local/services/memory-store";
import {
  agent,
  ask,
  calls,
  finds,
  named,
  output,
  ownTools,
  scripted,
  stage,
  template,
  toolResponse,
} from "./fixture";

const definition = ownTools(agent());
const resultsIn = ({ messages }) =>
  messages.flatMap(({ content }) => content.flatMap(({ toolResult }) => toolResult?.content[0].text ?? []));
const usesIn = ({ messages }) =>
  messages.flatMap(({ content }) => content.flatMap(({ toolUse }) => toolUse ?? []));

describe("a tool call", () => {
  afterEach(() => mock.timers.reset());

  it("is known to the next turn after a throttle, and is not run again even if the model repeats it", async () => {
    const { ports, requests, toolEvents } = scripted([
      finds(7),
      named("ThrottlingException"),
      finds(7),
      "Done",
    ]);
    await assert.rejects(ask(definition, ports), { name: "ThrottlingException" });
    await ask(definition, ports);
    assert.deepEqual(resultsIn(requests[2]), ['{"order":"7"}']);
    assert.deepEqual(resultsIn(requests[3]), ['{"order":"7"}', '{"order":"7"}']);
    assert.equal(toolEvents.length, 1);
  });

  it("is stored as it starts and ends, unless its tool only reads", async () => {
    const writesFor = async (readOnly: boolean) => {
      const { ports } = scripted([finds(7), "Done"]);
      const put = mock.method(ports.store, "put");
      await ask(ownTools(agent(), { readOnly }), ports);
      return put.mock.callCount();
    };
    assert.deepEqual([await writesFor(false), await writesFor(true)], [3, 1]);
  });

  it("is told of in a template that shows history as text", async () => {
    const basePromptTemplate = template("$conversation_history$", "$question$", "$agent_scratchpad$");
    const textual = ownTools(agent([stage("ORCHESTRATION", { basePromptTemplate })]));
    const { ports, requests } = scripted([finds(7), named("ThrottlingException"), "Done"]);
    await assert.rejects(ask(textual, ports));
    await ask(textual, ports);
    assert.match(requests[2].system![0].text!, /find \{"id":7\} gave: \{"order":"7"\}/);
  });

  it("with no known result is said to be so, and keeps its key at the next attempt", async () => {
    const keys: string[] = [];
    const invoke = async (_, { call }: any) =>
      keys.push(call.idempotencyKey) === 1 ? Promise.reject(new Error("reset")) : toolResponse("ok");
    const { ports, requests } = scripted([finds(7), finds(7), "Done", finds(7), "Again"], { invoke });
    await assert.rejects(ask(definition, ports));
    await ask(definition, ports);
    await ask(definition, ports);
    assert.match(resultsIn(requests[1])[0], /began, but its result is unknown/);
    assert.deepEqual([keys[1] === keys[0], keys[2] === keys[0]], [true, false]);
  });

  it("that Lambda refused is said never to have run", async () => {
    const { ports, requests } = scripted([finds(7), "Done"], {
      invoke: () => Promise.reject(named("TooManyRequestsException")),
    });
    await assert.rejects(ask(definition, ports));
    await ask(definition, ports);
    assert.deepEqual(resultsIn(requests[1]), ["This call was never run."]);
  });

  it("is a new one when it is asked for long after", async () => {
    mock.timers.enable({ apis: ["Date"], now: Date.now() });
    const { ports, toolEvents } = scripted([finds(7), named("ThrottlingException"), finds(7), "Done"]);
    await assert.rejects(ask(definition, ports));
    mock.timers.tick(16 * 60_000);
    await ask(definition, ports);
    assert.equal(toolEvents.length, 2);
  });

  it("runs once when a step holds it twice, and again in a later step", async () => {
    const { ports, toolEvents } = scripted([finds(7, 8, 7), finds(7), "Done"]);
    await ask(definition, ports);
    assert.deepEqual(
      toolEvents.map(({ call }) => call.input.id),
      [7, 8, 7],
    );
    assert.equal(new Set(toolEvents.map(({ call }) => call.idempotencyKey)).size, 3);
  });

  it("is not made when it cannot be recorded", async () => {
    const store = { ...createMemoryStore(), put: () => Promise.reject(named("InternalServerError")) };
    const { ports, toolEvents } = scripted([finds(7)], { store });
    await assert.rejects(ask(definition, ports), { name: "InternalServerError" });
    assert.deepEqual(toolEvents, []);
  });

  it("is offered under its own name, answers to the doubled one, and is stored under that", async () => {
    const { ports, requests } = scripted([calls(["find", { id: "7" }]), finds(8), "Done", "Hi"]);
    await ask(definition, ports);
    await ask(definition, ports);
    assert.deepEqual(
      requests[0].toolConfig!.tools.map(({ toolSpec }: any) => toolSpec.name),
      ["find", "user__askuser"],
    );
    assert.deepEqual(
      usesIn(requests[3]).map(({ name }) => name),
      ["find", "find"],
    );
    const records = [];
    for await (const { value } of ports.store.newestFirst("session#s1")) records.push(value);
    assert.deepEqual(
      usesIn({ messages: records[1].turn.steps }).map(({ name }) => name),
      ["orders__find", "orders__find"],
    );
  });

  it("gets a new id when the model repeats one or writes an illegal one, in this turn or an earlier one", async () => {
    const step = (...uses: [string, number][]) =>
      output(
        uses.map(([toolUseId, id]) => ({ toolUse: { toolUseId, name: "find", input: { id } } })),
        "tool_use",
      );
    const { ports, requests } = scripted([
      step(["a", 1], ["a", 2]),
      step(["b|c", 3], ["good", 4]),
      "Done",
      step(["a", 5]),
      "Done",
    ]);
    await ask(definition, ports);
    await ask(definition, ports);
    assert.deepEqual(
      usesIn(requests[4]).map(({ toolUseId }) => toolUseId),
      ["a", "call00001", "call00002", "good", "call00004"],
    );
  });

  it("of an action group is offered a name with no hyphen and at most 64 characters, and reaches its function", async () => {
    const names = ["find-book", "find_book", "x".repeat(60)];
    const functions = names.map((name) => ({ name, description: "Find", parameters: {} }));
    const groups = agent([], {
      actionGroups: [
        {
          actionGroupName: "loan-desk",
          actionGroupExecutor: { lambda: "desk" },
          functionSchema: { functions },
        },
      ],
    });
    const offered = groups.tools.map(({ name }) => name);
    for (const name of offered) assert.match(name, /^\w{1,64}$/);
    const { ports, toolEvents } = scripted([
      calls(...offered.map((name): [string, object] => [name, {}])),
      "Done",
    ]);
    await ask(groups, ports);
    assert.deepEqual(
      toolEvents.map((event) => `${event.actionGroup} ${event.function}`),
      names.map((name) => `loan-desk ${name}`),
    );
  });
});
