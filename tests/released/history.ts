// Conversations with the shop's Converse agent, which one version of the code writes and another continues.
import assert from "node:assert/strict";
import type { LocalDeployment } from "../../local/deployment-types";
import { scripted } from "../../local/models/scripted";
import { standIn, type Script, type Stubs } from "../../local/testing";

export const HISTORY_TABLE = "converse-history";

/** Gives the turn's end, and what ORCHESTRATION was first sent. */
export async function say(
  deployment: LocalDeployment,
  request: object,
  script: Script = {},
  stubs: Stubs = {},
) {
  const speaker = scripted(script, standIn());
  const sent: any[] = [];
  deployment.stub({ ...stubs, model: (each, signal) => (sent.push(each), speaker(each, signal)) });
  const caller = { id: "ann", claims: {} };
  const end: any = await deployment.turn({ agent: "converse", caller, conversationId: "open", ...request });
  return { end, request: sent.find(({ requestMetadata }) => requestMetadata.stage === "ORCHESTRATION") };
}

export const FIND_ORDER = { tool: "findOrder", input: { id: "A1" } };

/** Leaves a summarised conversation, and an open one with a tool call. */
export async function writeHistory(deployment: LocalDeployment): Promise<void> {
  const memory = ['<summary><topic name="pets">Owns a parrot.</topic></summary>'];
  await say(deployment, { conversationId: "past", message: "Hello", endConversation: true }, { memory });
  await say(deployment, { message: "Where is A1?" }, { orchestration: [FIND_ORDER, "It has left."] });
  await say(deployment, { message: "Merci, ça va 😀" }, { orchestration: ["You are welcome."] });
}

/** The next turn is answered, by a model that is shown all that writeHistory left. */
export async function assertContinues(deployment: LocalDeployment): Promise<void> {
  const { end, request } = await say(deployment, { message: "And now?" }, { orchestration: ["Still here."] });
  assert.deepEqual([end.outcome, end.text], ["valid", "Still here."], JSON.stringify(end));
  assert.match(JSON.stringify(request.system), /Owns a parrot/);
  assert.match(
    JSON.stringify(request.messages),
    /Where is A1\?.*"toolUse".*"toolResult".*shipped.*It has left\..*Merci, ça va 😀.*You are welcome\..*And now\?/,
  );
  const [{ toolUse }] = request.messages.flatMap(({ content }) => content).filter((block) => block.toolUse);
  assert.deepEqual([toolUse.name.split("__").at(-1), toolUse.input], ["findOrder", FIND_ORDER.input]);
}
