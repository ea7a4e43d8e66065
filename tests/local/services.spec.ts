import assert from "node:assert/strict";
import { BedrockAgentRuntimeClient, InvokeAgentCommand } from "@aws-sdk/client-bedrock-agent-runtime";
import { DynamoDBClient, PutItemCommand, QueryCommand } from "@aws-sdk/client-dynamodb";
import {
  GetSecretValueCommand,
  ListSecretsCommand,
  SecretsManagerClient,
} from "@aws-sdk/client-secrets-manager";
import { deployLocally } from "../../local/deployment";
import type { LocalDeployment, ObservedTurnEvent } from "../../local/deployment-types";
import { AWS_TYPES } from "../../local/resource";
import { resource, stackOf } from "../support/hand-built";
import { shopStack } from "../support/shop";

const failing = (name: string) => () => Promise.reject(Object.assign(new Error("from the model"), { name }));

describe("InvokeAgent, for an unmodified SDK client", () => {
  let deployment: LocalDeployment;
  before(async () => (deployment = await deployLocally(await shopStack())));
  afterEach(() => deployment.stub({}));
  after(() => deployment.close());

  async function invoke(input: object, events: any[] = []) {
    const client = new BedrockAgentRuntimeClient({ endpoint: deployment.endpoint, maxAttempts: 1 });
    const command = new InvokeAgentCommand({
      ...deployment.agents[0].ids!,
      sessionId: "a:b",
      inputText: "Hi €",
      ...input,
    });
    const { completion, sessionId } = await client.send(command);
    for await (const event of completion!) events.push(event);
    return { sessionId, events };
  }

  it("sends one chunk, and traces only when asked", async () => {
    const { sessionId, events } = await invoke({});
    assert.deepEqual([sessionId, events.length], ["a:b", 1]);
    assert.equal(JSON.parse(Buffer.from(events[0].chunk.bytes).toString()).message, "You said: Hi €");
    const [{ trace }] = (await invoke({ enableTrace: true, agentAliasId: "TSTALIASID" })).events;
    assert.deepEqual([trace.agentVersion, trace.eventTime instanceof Date], ["DRAFT", true]);
  });

  const REFUSED: [object, string, number][] = [
    [{ sessionId: "ends-in=" }, "ValidationException", 400],
    [{ inputText: " " }, "ValidationException", 400],
    [{ agentAliasId: "NOSUCH" }, "ResourceNotFoundException", 404],
    [{ agentId: "NOSUCH" }, "ResourceNotFoundException", 404],
  ];
  for (const [input, name, status] of REFUSED) {
    it(`refuses ${JSON.stringify(input)} with HTTP ${status}`, () =>
      assert.rejects(
        invoke(input),
        (error: any) => error.name === name && error.$metadata.httpStatusCode === status,
      ));
  }

  for (const [thrown, name] of [
    ["ThrottlingException", "ThrottlingException"],
    ["TypeError", "DependencyFailedException"],
  ]) {
    it(`sends a model's ${thrown} as a ${name} frame, after the traces`, async () => {
      deployment.stub({ model: failing(thrown) });
      const events: any[] = [];
      await assert.rejects(invoke({ enableTrace: true }, events), { name, message: /from the model/ });
      assert.ok(events.at(-1).trace.trace.failureTrace);
    });
  }

  it("stops the model's call when the client leaves", async () => {
    const client = new BedrockAgentRuntimeClient({ endpoint: deployment.endpoint });
    const leave = new AbortController();
    const stopped = new Promise((resolve) =>
      deployment.stub({
        model: (_, signal) => new Promise(() => ((signal!.onabort = resolve), leave.abort())),
      }),
    );
    const command = new InvokeAgentCommand({
      ...deployment.agents[0].ids!,
      sessionId: "leaves",
      inputText: "Hi",
    });
    await assert.rejects(client.send(command, { abortSignal: leave.signal }));
    await stopped;
  });

  it("shows a turn to listeners, whoever started it", async () => {
    const seen: ObservedTurnEvent[] = [];
    const stop = deployment.onTurnEvent((observed) => seen.push(observed));
    await deployment.invoke(deployment.agents[0].turnFunctionArn, {
      caller: { id: "a", claims: {} },
      conversationId: "c",
      message: "Hi",
    });
    stop();
    assert.deepEqual(
      [seen[0].event.type, seen.at(-1)!.event.type, seen[0].agent],
      ["event", "reply", "classic"],
    );
    assert.equal(new Set(seen.map(({ turnId }) => turnId)).size, 1);
  });
});

describe("local secrets and tables", () => {
  let deployment: LocalDeployment;
  const notes: string[] = [];
  const table = resource(AWS_TYPES.table, "pets", {
    hashKey: "id",
    attributes: ["id", "kind"].map((name) => ({ name, type: "S" })),
    globalSecondaryIndexes: [{ name: "byKind", hashKey: "kind", projectionType: "ALL" }],
  });
  before(async () => {
    const stack = stackOf([table], {
      secrets: { "shop/key": "s3cret" },
      tables: { pets: [{ id: "1", kind: "cat" }] },
    });
    deployment = await deployLocally(stack, { onNote: (note) => notes.push(note) });
  });
  after(() => deployment.close());

  it("reads an outside secret by name or ARN, and names one that is missing", async () => {
    const client = new SecretsManagerClient({ endpoint: deployment.endpoint });
    const read = async (SecretId: string) =>
      (await client.send(new GetSecretValueCommand({ SecretId }))).SecretString;
    assert.equal(await read("shop/key"), "s3cret");
    assert.equal(
      await read("arn:aws:secretsmanager:eu-west-1:111111111111:secret:shop/key-AbC123"),
      "s3cret",
    );
    await assert.rejects(read("constructor"), {
      name: "ResourceNotFoundException",
      message: /secrets: \{ "constructor"/,
    });
  });

  it("names a service that does not run locally", async () => {
    await assert.rejects(
      new SecretsManagerClient({ endpoint: deployment.endpoint }).send(new ListSecretsCommand()),
    );
    assert.match(notes.at(-1)!, /secretsmanager does not run locally/);
  });

  it("makes a table with its indexes and the setup's items", async () => {
    const client = new DynamoDBClient({ endpoint: deployment.endpoint });
    await client.send(
      new PutItemCommand({ TableName: "pets", Item: { id: { S: "2" }, kind: { S: "dog" } } }),
    );
    const query = {
      TableName: "pets",
      IndexName: "byKind",
      KeyConditionExpression: "kind = :k",
      ExpressionAttributeValues: { ":k": { S: "cat" } },
    };
    assert.deepEqual((await client.send(new QueryCommand(query))).Items, [
      { id: { S: "1" }, kind: { S: "cat" } },
    ]);
  });

  it("names a table, or an item, that the setup got wrong", async () => {
    await assert.rejects(
      deployLocally(stackOf([table], { tables: { pest: [] } })),
      /tables.pest: .* It has: pets/,
    );
    await assert.rejects(
      deployLocally(stackOf([table], { tables: { pets: [{ kind: "cat" }] } })),
      /tables.pets: .*key id/,
    );
  });
});
