import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { childScript } from "../../../local/child-script";
import { createMemoryStore } from "../../../local/services/memory-store";
import { agent, ask, calls, finds, GUARDED, scripted, stage } from "./fixture";

const viaJson = (value: unknown) => JSON.parse(JSON.stringify(value));

describe("a turn's state", () => {
  it("gives the same reply and requests when each step is taken in a fresh process", async () => {
    const stages = (["PRE_PROCESSING", "KNOWLEDGE_BASE_RESPONSE_GENERATION", "POST_PROCESSING"] as const).map(
      (each) => stage(each),
    );
    const definition = agent(stages, {
      ...GUARDED,
      knowledgeBases: [{ knowledgeBaseId: "K", description: "Terms" }],
    });
    const reasoned = finds(1, 2);
    reasoned.output.message.content.unshift({
      reasoningContent: { reasoningText: { text: "hm", signature: "s" } },
    });
    const cited = "<answer_part><text>A month.</text><sources><source>s1</source></sources></answer_part>";
    const lookup = calls(["GET__x_amz_knowledgebase_K__Search", { searchQuery: "returns" }]);
    const script = [
      "<category>D</category>",
      reasoned,
      calls(["orders__find", {}]),
      lookup,
      cited,
      "A month.",
      "Done",
    ];

    const store = createMemoryStore();
    await ask(agent(), scripted([finds(9), "Earlier"], { store }).ports, "Before");
    const records = { "session#s1": {} };
    for await (const { key, value } of store.newestFirst("session#s1")) records["session#s1"][key] = value;
    const whole = scripted([...script], { store, retrieve: async () => [{ content: { text: "30 days" } }] });
    const { events, traces, timeline, ...ending } = await ask(definition, whole.ports);

    const program = await childScript(require.resolve("./one-step"));
    const [requests, steps] = [[] as unknown[], [] as string[]];
    let carried: any = { definition, script, records };
    while (!carried.ending) {
      steps.push(carried.state?.next ?? "screen");
      carried = JSON.parse(
        execFileSync(process.execPath, [program, "--one-step"], {
          input: JSON.stringify(carried),
        }).toString(),
      );
      requests.push(...carried.requests);
    }
    assert.deepEqual(steps, ["screen", "decide", "act", "decide", "decide", "act", "decide", "format"]);
    assert.deepEqual([carried.ending.text, carried.ending.citations.length], ["Done", 1]);
    assert.deepEqual(carried.ending, viaJson(ending));
    assert.deepEqual(requests, viaJson(whole.requests));
  });
});
