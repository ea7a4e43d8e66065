import assert from "node:assert/strict";
import { runCases } from "../../../cli/eval/case-runs";
import { localTarget } from "../../../cli/eval/targets/local";
import { deployLocally } from "../../../local/deployment";
import { shopStack } from "../../support/shop";

const ANN = { id: "ann", claims: {} };

describe("eval, on an agent with memory", () => {
  for (const runtime of ["classic", "converse"]) {
    it(`starts each run with none, as the same caller, on ${runtime}`, async () => {
      const stack = await shopStack();
      const prompts: string[] = [];
      const callers = new Set<string>();
      const deployment = await deployLocally(stack, {
        model: async (request) => {
          prompts.push(JSON.stringify(request));
          const text =
            request.requestMetadata?.stage === "MEMORY_SUMMARIZATION"
              ? '<summary><topic name="name">Remembered.</topic></summary>'
              : "<category>D</category><answer>Hello</answer>";
          return {
            output: { message: { role: "assistant", content: [{ text }] } },
            stopReason: "end_turn",
            usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 },
          };
        },
      });
      deployment.onTurnEvent(({ request }) => callers.add(request.caller.id));
      const agent = deployment.agents.find(({ name }) => name === runtime);
      const target = localTarget({ stack, agent, deployment, model: { label: "a script" } } as any);
      const remembers = () => prompts.some((prompt) => prompt.includes("Remembered."));
      try {
        const one = { name: "one", probes: [], caller: ANN, turns: [{ say: "My name is Ada.", expect: [] }] };
        await runCases([one], target, { repeat: 2, concurrency: 1 });
        assert.deepEqual([remembers(), [...callers]], [false, ["ann"]]);

        // Outside an eval, the same two conversations do share a summary.
        for (const conversationId of ["1", "2"])
          await target.turn({ caller: ANN, conversationId, message: "Hi" });
        assert.ok(remembers());
      } finally {
        await target.close();
      }
    });
  }
});
