import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { sum } from "../../cli/eval/statistics";
import type { Tokens } from "../../functions/protocol/events";
import { deployLocally } from "../../local/deployment";
import { evaluateStack } from "../../local/stack";
import { Scratch } from "../tools/checkout";
import { startConversation, type TurnMeasure } from "./peers/conversation";
import { PRICES } from "./peers/prompt-cache";
import { TURNS } from "./peers/scenario";
import { LATENCY } from "./peers/simulated-bedrock";
import { installPeers, modernNode, ourSubject, peerSubjects, type Subject } from "./peers/subjects";
import type { Measure } from "./run";
import { median } from "./timing";

const CONVERSATIONS = 2;
const COLD_STARTS = 7;

interface Sample {
  subject: Subject;
  turns: TurnMeasure[];
  calls: Tokens[];
  /** The CPU that a fresh process took to load, and then for its first turn. */
  starts: { loadMs: number; turnMs: number }[];
}

const mean = (values: number[]) => sum(values) / values.length;
const firstWord =
  (usesTool: boolean) =>
  ({ turns }: Sample) =>
    median(turns.filter((turn) => turn.usesTool === usesTool).map(({ firstWordMs }) => firstWordMs));
const billed = (call: Tokens) => sum(Object.entries(PRICES).map(([kind, price]) => call[kind] * price));

/** `within` is how many times the better peer's figure ours may be. */
const ROWS: { name: string; of: (sample: Sample) => number; within?: number }[] = [
  { name: "first word, no tool (ms)", of: firstWord(false), within: 1 },
  { name: "first word, after a tool (ms)", of: firstWord(true), within: 1 },
  { name: "whole reply (ms)", of: ({ turns }) => median(turns.map(({ replyMs }) => replyMs)) },
  { name: "model calls a turn", of: ({ turns, calls }) => calls.length / turns.length },
  {
    name: "billed tokens a turn",
    of: ({ turns, calls }) => sum(calls.map(billed)) / turns.length,
    within: 1.1,
  },
  { name: "CPU a turn (ms)", of: ({ turns }) => mean(turns.map(({ cpuMs }) => cpuMs)), within: 1 },
  {
    name: "cold load (ms of CPU)",
    of: ({ starts }) => median(starts.map(({ loadMs }) => loadMs)),
    within: 1,
  },
  // A library may put off part of its loading, as Node does for `fetch`.
  {
    name: "cold load and first turn (ms of CPU)",
    of: ({ starts }) => median(starts.map(({ loadMs, turnMs }) => loadMs + turnMs)),
  },
  {
    name: "bundle (kB)",
    of: ({ subject: { turn, tool } }) =>
      sum([turn, tool ?? []].flat().map(({ file }) => statSync(file).size)) / 1000,
  },
];

export async function measure(): Promise<Measure[]> {
  const node = modernNode();
  installPeers();
  const scratch = new Scratch();
  const stack = await evaluateStack({ directory: join(__dirname, "peers") });
  const deployment = await deployLocally(stack);
  try {
    const folder = scratch.folder();
    const our = (name: string, agent: string) => ourSubject(folder, name, agent, stack, deployment.endpoint);
    const plain = our("ours", "plain");
    const [ours, untuned, screened, concurrent, ...others] = await sampled(node, [
      plain,
      our("no `fieldsWithAnswer` or `readOnly`", "untuned"),
      our("screening first", "screened"),
      our("screening beside", "concurrent"),
      ...(await peerSubjects(folder, plain)),
      ...(await peerSubjects(folder)),
    ]);
    const [peers, forgetful] = [others.slice(0, 2), others.slice(2)];
    return [
      ...conditions(node),
      ...ROWS.map(({ name, of, within }) => ({
        name,
        value: figures([ours, ...peers], of),
        ...(within && {
          target: within > 1 ? "within 10% of both" : "ahead of both",
          met: of(ours) < within * Math.min(...peers.map(of)),
        }),
      })),
      ...ROWS.map(({ name, of }) => ({
        name: `with history in memory, ${name}`,
        value: figures(forgetful, of),
      })),
      ...ROWS.slice(0, 6).map(({ name, of }) => ({
        name: `ours in other forms, ${name}`,
        value: figures([untuned, screened, concurrent], of),
      })),
    ];
  } finally {
    await deployment.close();
    scratch.remove();
  }
}

/** The subjects take turns, message by message, so that noise falls on all alike. */
async function sampled(node: string, subjects: Subject[]): Promise<Sample[]> {
  const samples = subjects.map((subject): Sample => ({ subject, turns: [], calls: [], starts: [] }));
  for (let round = 0; round < CONVERSATIONS; round++) {
    const open = await Promise.all(subjects.map((subject) => startConversation(node, subject)));
    try {
      for (const turn of TURNS)
        for (const [index, conversation] of open.entries())
          samples[index].turns.push(await conversation.say(turn));
      open.forEach(({ calls }, index) => samples[index].calls.push(...calls));
    } finally {
      await Promise.all(open.map(({ close }) => close()));
    }
  }
  for (let round = 0; round < COLD_STARTS; round++)
    for (const { subject, starts } of samples) starts.push(await coldStart(node, subject));
  return samples;
}

async function coldStart(node: string, subject: Subject) {
  const { loadMs, say, close } = await startConversation(node, subject);
  try {
    return { loadMs, turnMs: (await say(TURNS[0])).cpuMs };
  } finally {
    await close();
  }
}

function figures(samples: Sample[], of: (sample: Sample) => number): string {
  const rounded = (value: number) => (value < 10 ? value.toFixed(1) : Math.round(value));
  return samples.map((sample) => `${sample.subject.name}: ${rounded(of(sample))}`).join(", ");
}

function conditions(node: string): Measure[] {
  const { firstTokenMs, uncachedTokenMs, outputTokenMs } = LATENCY;
  const version = execFileSync(node, ["--version"], { encoding: "utf8" }).trim();
  return [
    {
      name: "on",
      value: `Node ${version}, ${cpus().length} cores of ${cpus()[0].model}; ${CONVERSATIONS} conversations of ${TURNS.length} turns each`,
    },
    { name: "history", value: "all three keep it in the same local DynamoDB, unless a row says otherwise" },
    {
      name: "Bedrock is simulated",
      value:
        `a script answers after ${firstTokenMs} ms and ${uncachedTokenMs} ms an uncached token, then takes ${outputTokenMs} ms a token. ` +
        `A cache read is billed as ${PRICES.cacheReadTokens} input tokens, a write as ${PRICES.cacheWriteTokens}, and output as ${PRICES.outputTokens}`,
    },
  ];
}
