// How many replies a client can use, with a real and very small model. The method is in docs/eval.md.
// Usage: node -r ts-node/register/transpile-only tests/model/formats/measure.ts [--agent NAME] [--questions COUNT]
import "../../setup";
import { join } from "node:path";
import { parseArgs } from "node:util";
import * as z from "zod";
import { tryParseJson } from "../../../bedrock/json";
import { readSuite } from "../../../cli/eval/cases/read";
import { rateOf } from "../../../cli/eval/statistics";
import { replySchema } from "../../../news/reply";
import { selectModel } from "../../../local/models/select";
import { sampleServices } from "../../../news/local/services";
import { loadStack, TurnFailedError, type TestStack } from "../../../local/testing";
import { startOllama } from "../ollama";

const AGENTS = ["instruction", "stages", "constrained"];
const KINDS = ["valid", "mended", "fallback", "unusable", "error"];

function questions(count: number): string[] {
  const { cases } = readSuite(join(__dirname, "../../../evals/news.yaml"));
  return Array.from(
    { length: count },
    (_, index) => cases[Math.floor((index * cases.length) / count)]!.turns[0]!.say,
  );
}

/** A client parses the reply and validates it. It does no repair of its own. */
async function kindOfReply(stack: TestStack, agent: string, question: string) {
  try {
    const { reply, outcome, reasons, toolCalls, counts } = await stack.ask(question, { agent });
    const fits = replySchema(z).safeParse(typeof reply === "string" ? tryParseJson(reply) : reply).success;
    return {
      kind: fits ? outcome : "unusable",
      reasons,
      searches: toolCalls.length,
      dropped: counts.DroppedUrls ?? 0,
    };
  } catch (error) {
    if (!(error instanceof TurnFailedError)) throw error;
    return { kind: "error", reasons: [error.message], searches: 0, dropped: 0 };
  }
}

function summary(rows: Awaited<ReturnType<typeof kindOfReply>>[]) {
  const count = (kind: string) => rows.filter((row) => row.kind === kind).length;
  const { interval } = rateOf(count("valid") + count("mended"), rows.length);
  return {
    ...Object.fromEntries(KINDS.map((kind) => [kind, count(kind)])),
    "valid or mended, 95%": interval.map((share) => `${Math.round(share * 100)}%`).join(" to "),
    searches: rows.reduce((total, row) => total + row.searches, 0),
    "dropped URLs": rows.reduce((total, row) => total + row.dropped, 0),
  };
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      agent: { type: "string", multiple: true, default: AGENTS },
      questions: { type: "string", default: "36" },
    },
  });
  const ollama = await startOllama();
  let stack: TestStack | undefined;
  try {
    const { model } = selectModel(ollama.flag, { region: "us-east-1", setup: {} }, ollama.env);
    stack = await loadStack({ directory: __dirname, setup: { model, services: sampleServices } });
    const table = {};
    // One agent at a time, so that the server can reuse its work on the system prompt.
    for (const agent of values.agent) {
      const rows = [];
      for (const question of questions(Number(values.questions))) {
        rows.push(await kindOfReply(stack, agent, question));
        console.error(JSON.stringify({ agent, question, ...rows.at(-1) }));
      }
      table[agent] = summary(rows);
    }
    console.table(table);
  } finally {
    await stack?.close();
    await ollama.stop();
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 2;
});
