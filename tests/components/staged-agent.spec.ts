import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { COMPONENT_TYPES } from "../../bedrock/resource-types";
import { StagedAgent, tool } from "../../components";
import { load } from "./bundle/load";
import { ACCOUNT, BASE, register, type Registered } from "./register";

const OLD_FUNCTION = `arn:aws:lambda:us-east-1:${ACCOUNT}:function:old`;
const bedrock = (resource: string) => `arn:aws:bedrock:us-east-1:${ACCOUNT}:${resource}`;

const findOrder = tool({
  description: "Look up an order",
  parameters: (z) => z.object({ id: z.int(), kind: z.enum(["book", "toy"]).default("book") }),
  handler: (args, { caller }) => ({ ...args, for: caller.id }),
});

describe("StagedAgent", () => {
  let stack: Registered;
  const actionsOf = (role) => new Set(stack.statementsOf(role).flatMap((statement) => statement.Action));
  const resourcesFor = (role, action) =>
    stack
      .statementsOf(role)
      .flatMap((statement) => (statement.Action.includes(action) ? statement.Resource : []));

  before(async () => {
    stack = await register(() => {
      const pay = tool({
        description: "Pay",
        secrets: { key: pulumi.secret("hunter2") },
        timeoutSeconds: 7,
        handler: () => "",
      });
      const knowledgeBases = { faq: { id: "KB1", description: "Common questions" } };
      new StagedAgent("live", {
        ...BASE,
        tools: { findOrder, pay },
        knowledgeBases,
        alias: {},
        guardrail: {},
      });
      new StagedAgent("old", {
        ...BASE,
        actionGroups: { legacy: { functionArn: OLD_FUNCTION, functions: { find: { description: "Find" } } } },
        parser: { functionArn: `${OLD_FUNCTION}:4`, stages: ["orchestration"] },
        roleArn: `arn:aws:iam::${ACCOUNT}:role/service-role/old-role`,
        guardrail: { id: "abc", version: "2" },
      });
      new StagedAgent("loop", {
        ...BASE,
        runtime: "converse",
        tools: { findOrder },
        stages: { preProcessing: { model: "amazon.nova-micro-v1:0" } },
        alias: { version: 3 },
      });
    });
  });

  it("gives each agent of a stack a name of its own", () => {
    assert.deepEqual(
      stack
        .all("agent")
        .map((agent) => agent.props.agentName)
        .sort(),
      ["shop-dev-live", "shop-dev-old"],
    );
  });

  it("sends only OVERRIDDEN stages, as strict JSON", () => {
    const [{ promptConfigurations }] = stack.one("agent", "live").props.promptOverrideConfigurations;
    assert.equal(promptConfigurations.length, 3);
    for (const { promptCreationMode, basePromptTemplate } of promptConfigurations) {
      assert.equal(promptCreationMode, "OVERRIDDEN");
      assert.ok(JSON.parse(basePromptTemplate).messages.length > 0);
      assert.doesNotMatch(basePromptTemplate, /findOrder/);
    }
  });

  it("attaches user input, tools and knowledge bases one after another, and publishes last", () => {
    const groups = ["UserInputAction", "findOrder", "pay"].map((name) =>
      stack.one("actionGroup", `live-${name}`),
    );
    const chain = [stack.one("agent", "live"), ...groups, stack.one("knowledgeBaseAssociation", "live-faq")];
    chain
      .slice(1)
      .forEach((link, index) => assert.ok(link.dependencies.includes(chain[index].urn), link.name));
    const permissions = stack.all("permission").filter(({ name }) => name.startsWith("live-"));
    assert.equal(permissions.length, 3);
    const alias = stack.one("agentAlias", "live");
    for (const { urn } of [...chain, ...permissions]) assert.ok(alias.dependencies.includes(urn), urn);
    assert.equal(alias.props.routingConfigurations, undefined);
  });

  it("calls versions of its functions once published, and lets only that agent invoke them", () => {
    const { arn, qualifiedArn } = stack.one("function", "live-parser").outputs;
    const agent = stack.one("agent", "live");
    assert.equal(agent.props.promptOverrideConfigurations[0].overrideLambda, qualifiedArn);
    assert.deepEqual(agent.props.guardrailConfigurations[0].guardrailVersion, "1");
    assert.deepEqual(stack.one("permission", "live-parser").props, {
      action: "lambda:InvokeFunction",
      function: arn,
      qualifier: "1",
      principal: "bedrock.amazonaws.com",
      sourceAccount: ACCOUNT,
      sourceArn: agent.outputs.agentArn,
    });
    assert.deepEqual(resourcesFor(stack.one("role", "live-agent"), "lambda:InvokeFunction"), [`${arn}:*`]);
  });

  it("grants nothing on everything, and keeps no log for ever", () => {
    const statements = stack.all("role").flatMap((role) => stack.statementsOf(role));
    assert.ok(statements.length > 10);
    for (const { Action, Resource } of statements)
      assert.ok(!Resource.includes("*") && !Action.join().includes("*"));
    assert.deepEqual(
      actionsOf(stack.one("role", "live-parser")),
      new Set(["logs:CreateLogStream", "logs:PutLogEvents"]),
    );
    assert.deepEqual(
      stack.all("logGroup").map((group) => group.props.retentionInDays),
      stack.all("function").map(() => 30),
    );
  });

  it("lets the turn function call its own alias, or the draft", () => {
    const target = (name) => resourcesFor(stack.one("role", `${name}-turn`), "bedrock:InvokeAgent");
    assert.deepEqual(target("live"), [stack.one("agentAlias", "live").outputs.agentAliasArn]);
    assert.deepEqual(target("old"), [
      bedrock(`agent-alias/${stack.one("agent", "old").outputs.id}/TSTALIASID`),
    ]);
  });

  it("keeps a secret in Secrets Manager alone, for its tool alone", () => {
    const holders = stack.resources.filter(({ props }) => JSON.stringify(props).includes("hunter2"));
    assert.deepEqual(holders, [stack.one("secretVersion", "live-tool-pay-key")]);
    const readers = stack.all("role").filter((role) => actionsOf(role).has("secretsmanager:GetSecretValue"));
    assert.deepEqual(
      readers.map(({ name }) => name),
      ["live-tool-pay"],
    );
    assert.equal(stack.one("function", "live-tool-pay").props.timeout, 12);
  });

  it("ships a tool that runs, and tells the model what was wrong with its arguments", async () => {
    const { code, environment } = stack.one("function", "live-tool-findOrder").props;
    Object.assign(process.env, environment.variables);
    const call = async (value: string) => {
      const parameters = [{ name: "id", type: "integer", value }];
      const event = { actionGroup: "findOrder", parameters, sessionAttributes: { caller_id: "c1" } };
      return (await load(code.assets["index.js"].text)(event)).response.functionResponse;
    };
    assert.deepEqual(JSON.parse((await call("7")).responseBody.TEXT.body), {
      id: 7,
      kind: "book",
      for: "c1",
    });
    const refused = await call("seven");
    assert.equal(refused.responseState, "REPROMPT");
    assert.match(refused.responseBody.TEXT.body, /id: .*expected number/);
  });

  it("uses parts that exist, and makes none of its own in their place", () => {
    const { props } = stack.one("agent", "old");
    assert.equal(props.promptOverrideConfigurations[0].overrideLambda, `${OLD_FUNCTION}:4`);
    assert.deepEqual(props.guardrailConfigurations, [{ guardrailIdentifier: "abc", guardrailVersion: "2" }]);
    assert.equal(stack.one("permission", "old-tool-legacy").props.function, OLD_FUNCTION);
    assert.deepEqual(resourcesFor("old-role", "bedrock:ApplyGuardrail"), [
      bedrock("guardrail/abc"),
      bedrock("guardrail-profile/*").replace("us-east-1", "*"),
    ]);
    const own = [...stack.all("function"), ...stack.all("role")].filter(({ name }) => name.startsWith("old"));
    assert.deepEqual(
      own.map(({ name }) => name),
      ["old-turn", "old-turn"],
    );
  });

  it("on Converse, ships the definition that the pack judges, and pins a version of the function", () => {
    const [definition] = stack.resources.filter(({ type }) => type === COMPONENT_TYPES.agentDefinition);
    const shipped = stack.one("function", "loop-loop").props.code.assets["definition.json"].text;
    assert.deepEqual(JSON.parse(shipped), definition.props);
    assert.equal(stack.one("functionAlias", "loop").props.functionVersion, "3");
    assert.match(resourcesFor(stack.one("role", "loop-loop"), "bedrock:InvokeModel").join(), /nova-micro/);
  });
});
