import fc from "fast-check";
import { tryParseJson } from "../../bedrock/json";
import { type Stage, STAGES } from "../../bedrock/stages";
import { checkContract } from "../../functions/contract/check";
import { REPAIR_CHARACTERS } from "../../functions/contract/read-json";
import { parseEvent } from "../../functions/classic/parser-lambda/handler";
import { contract, damaged } from "../functions/contract/damage";
import type { Measure } from "./run";
import { medianTimes } from "./timing";

const OUTPUTS = 100_000;
const GROWTH = 8;
/** Linear time gives GROWTH, and quadratic time its square. */
const SLOWDOWN_TARGET = 3 * GROWTH;
const FLOOD_CHARACTERS = 800_000;

/** What comes first, what is repeated, and what comes last. */
const FLOODS: [string, string, string?][] = [
  ["", "<"],
  ["", "<answer "],
  ["", "<answer>"],
  ["", "<thinking>"],
  ["", "</thinking>"],
  ["", "<answer_part><text>"],
  ["", "<invoke>"],
  ["", "<category>"],
  ["", "<final_response>"],
  ["<summary>", "<topic name='"],
  ["<invoke><parameters>", "<a>"],
  ["", "{"],
  ["a", "{ "],
  ["", "["],
  ["", '{"a":'],
  ["", '{"a":1} '],
  ["{", '"message":"a"x'],
  ['{"message":"', "\\"],
  ["a", " ", "a{"],
  ['{"message":"a","items":[', "1,", "1]}"],
];

const parse = (promptType: Stage, invokeModelRawResponse: string) =>
  parseEvent({ promptType, invokeModelRawResponse });
const share = (count: number) => `${((100 * count) / OUTPUTS).toFixed(1)}%`;

export async function measure(): Promise<Measure[]> {
  return [...(await outcomes()), await slowestFlood(), await slowestRepair()];
}

async function outcomes(): Promise<Measure[]> {
  const tally = { valid: 0, mended: 0, fallback: 0, refused: 0, broken: 0, plain: 0 };
  for (const { output } of fc.sample(damaged, { seed: 1, numRuns: OUTPUTS, unbiased: true })) {
    if (contract.schema.safeParse(tryParseJson(output)).success) tally.plain++;
    try {
      const text = parse("POST_PROCESSING", output).postProcessingParsedResponse!.responseText;
      const { reply, outcome } = await checkContract(contract, text);
      contract.schema.parse(reply);
      tally[outcome]++;
    } catch {
      tally.broken++;
    }
  }
  return [
    {
      name: `throws and invalid replies in ${OUTPUTS} generated outputs`,
      value: String(tally.broken),
      target: "0",
      met: tally.broken === 0,
    },
    {
      name: "parser and contract",
      value: `${share(tally.valid)} valid, ${share(tally.mended)} mended, ${share(tally.fallback)} fallback`,
    },
    {
      name: "JSON.parse and the schema",
      value: `${share(tally.plain)} valid, ${share(OUTPUTS - tally.plain)} no reply`,
    },
  ];
}

async function slowestFlood(): Promise<Measure> {
  const results = [];
  for (const [head, unit, tail = ""] of FLOODS) {
    const task = (size: number) => {
      const text = head + unit.repeat(size / unit.length) + tail;
      return () => {
        for (const stage of Object.values(STAGES)) parse(stage, text);
        return checkContract(contract, text, { answer: text });
      };
    };
    const [small, large] = await medianTimes(3, [task(FLOOD_CHARACTERS / GROWTH), task(FLOOD_CHARACTERS)]);
    results.push({ unit, slowdown: large! / small! });
  }
  const { unit, slowdown } = results.toSorted((a, b) => b.slowdown - a.slowdown)[0]!;
  return {
    name: `time for ${GROWTH} times the text, worst of ${FLOODS.length} floods (${JSON.stringify(unit)})`,
    value: `${slowdown.toFixed(1)}x`,
    target: `under ${SLOWDOWN_TARGET}x`,
    met: slowdown < SLOWDOWN_TARGET,
  };
}

/** Repair is not linear, so it has a size limit. This is its cost there, with a fault in every item. */
async function slowestRepair(): Promise<Measure> {
  const check = (unit: string) => {
    const text = `{"message":"a","items":[],"extra":[${unit.repeat(REPAIR_CHARACTERS / unit.length - 20)}1]}`;
    return () => checkContract(contract, text);
  };
  const [sound, faulty] = await medianTimes(3, [check("[1 ],"), check("[1,],")]);
  return {
    name: "time to repair the most JSON allowed, against sound JSON",
    value: `${(faulty! / sound!).toFixed(0)}x`,
  };
}
