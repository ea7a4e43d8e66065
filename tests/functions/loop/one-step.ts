// Takes one step of a turn in a process of its own. All that it knows comes as JSON, and so does all that it leaves.
import { readFileSync } from "node:fs";
import { advance, beginTurn, reopenTurn } from "../../../functions/loop/loop";
import { inputOf, loopOf, scripted } from "./fixture";

export async function oneStep({ definition, script, records, state }: any) {
  const store = {
    put: async (list, { key, value }) =>
      void ((records[list] ??= {})[key] = JSON.parse(JSON.stringify(value))),
    async *newestFirst(list) {
      for (const key of Object.keys(records[list] ?? {})
        .sort()
        .reverse())
        yield { key, value: records[list][key] };
    },
  } as any;
  const retrieve = async () => [{ content: { text: "30 days" } }];
  const { ports, requests } = scripted(script, { store, retrieve });
  const loop = loopOf(definition, ports);
  const turn = await (state ? reopenTurn(loop, state) : beginTurn(loop, inputOf()));
  const ending = await advance(turn);
  return { definition, script, records, state: turn.state, requests, ending };
}

if (process.argv[2] === "--one-step") {
  void oneStep(JSON.parse(readFileSync(0, "utf8"))).then((result) => console.log(JSON.stringify(result)));
}
