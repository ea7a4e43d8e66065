import { applyRules } from "../../policies/apply-rules";
import { agent, json, orchestration, template } from "../policies/agents";
import type { Measure } from "./run";
import { medianTimes } from "./timing";

const TEMPLATES: Record<string, (characters: number) => string> = {
  prose: (characters) => json("Reply to $question$.\n".repeat(characters / 20)),
  "distinct strays": (characters) =>
    Array.from(
      { length: characters / 20 },
      (_, index) => `$stray_${String(index).padStart(11, "0")}$\n`,
    ).join(""),
  "unclosed signs and braces": (characters) => "$aaaa {{  ".repeat(characters / 10),
};

export async function measure(): Promise<Measure[]> {
  const measures: Measure[] = [];
  for (const [name, write] of Object.entries(TEMPLATES)) {
    // Both tasks judge as much text, so that a busy machine interrupts them equally often.
    const tasks = [10, 1].map((count) => {
      const agents = Array(count).fill(agent([orchestration(template(write(100_000 / count)))]));
      return () => agents.map((each) => applyRules(each));
    });
    const [tenSmall, large] = await medianTimes(31, tasks);
    const ratio = (10 * large) / tenSmall;
    measures.push({
      name: `100,000 characters of ${name} against 10,000`,
      value: `${ratio.toFixed(1)} times (${large.toFixed(1)} ms)`,
      target: "at most 15 times",
      met: ratio <= 15,
    });
  }
  return measures;
}
