import { runUnderFaults } from "../slow/chat/fault-run";
import type { Measure } from "./run";

const turns = Number(process.env.BENCH_TURNS ?? 1000);
const seed = Number(process.env.BENCH_SEED ?? 1);

export async function measure(): Promise<Measure[]> {
  const { counts, slowest, struck, broken } = await runUnderFaults({ turns, seed });
  const { requests, pauses, writes, done, denied, unsure, overtaken } = counts;
  return [
    {
      name: `${turns} turns on Converse with a scripted model, seed ${seed}`,
      value: `${requests} requests, ${pauses} pauses, ${writes} writes`,
    },
    {
      name: "faults",
      value: Object.entries(struck)
        .map(([fault, times]) => `${fault} ${times}`)
        .join(", "),
    },
    {
      name: "turns that ended",
      value: `${done} done, ${denied} denied, ${unsure} with a call whose result is unknown`,
    },
    { name: "lost turns that asked for a write which the next turn had made", value: String(overtaken) },
    { name: "slowest request", value: `${slowest.seconds} s, ending in ${slowest.ending}` },
    ...Object.entries(broken).map(([name, cases]) => ({
      name,
      value: [cases.length, ...cases.slice(0, 3)].join(" "),
      target: "0",
      met: cases.length === 0,
    })),
  ];
}
