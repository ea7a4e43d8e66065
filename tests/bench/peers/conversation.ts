import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { listen } from "../../../local/server/server";
import { host, type Bundle } from "./hosted";
import type { ScriptedTurn } from "./scenario";
import { SimulatedBedrock } from "./simulated-bedrock";
import type { Subject } from "./subjects";

export interface TurnMeasure {
  usesTool: boolean;
  firstWordMs: number;
  replyMs: number;
  /** Of all the subject's processes. */
  cpuMs: number;
}

/** Starts a subject cold, with an empty prompt cache, for one conversation. */
export async function startConversation(node: string, subject: Subject) {
  const bedrock = new SimulatedBedrock();
  let current: ScriptedTurn;
  const server = await listen(
    0,
    async (request) => {
      const body = await request.json();
      if (request.url.endsWith("/converse-stream")) return bedrock.respond(body, current);
      return Response.json((await tool!.invoke(body)).result);
    },
    () => false,
  );
  const endpoints = {
    AWS_ENDPOINT_URL_BEDROCK_RUNTIME: server.endpoint,
    AWS_ENDPOINT_URL_LAMBDA: server.endpoint,
  };
  const start = ({ file, env }: Bundle) => host(node, { file, env: { ...env, ...endpoints } });
  const turn = await start(subject.turn);
  const tool = subject.tool && (await start(subject.tool));
  const cpuMs = async () => (await turn.cpuMs()) + ((await tool?.cpuMs()) ?? 0);
  // What our front doors send. A peer reads only the message.
  const request = {
    caller: { id: "ann", claims: {} },
    conversationId: randomUUID(),
    stream: true,
    report: ["events"],
  };

  return {
    calls: bedrock.calls,
    /** Ours has two functions to load, and both count. */
    loadMs: turn.load.cpuMs + (tool?.load.cpuMs ?? 0),
    async say(scripted: ScriptedTurn): Promise<TurnMeasure> {
      current = scripted;
      const before = await cpuMs();
      const { writes } = await turn.invoke({
        ...request,
        requestId: randomUUID(),
        message: scripted.question,
      });
      const spent = (await cpuMs()) - before;
      const lines = writes.map(({ text, ms }) => ({ ...JSON.parse(text), at: ms }));
      const words = lines.filter(({ event }) => event?.type === "delta");
      const last = lines.at(-1);
      // A subject that is quick because it is wrong is not measured.
      assert.deepEqual(last.reply, scripted.reply, `${subject.name} ended with ${JSON.stringify(last)}`);
      assert.equal(words.map(({ event }) => event.text).join(""), scripted.reply.message);
      return {
        usesTool: scripted.order !== undefined,
        firstWordMs: words[0].at,
        replyMs: last.at,
        cpuMs: spent,
      };
    },
    async close() {
      for (const hosted of [turn, tool]) hosted?.close();
      await server.close();
    },
  };
}
