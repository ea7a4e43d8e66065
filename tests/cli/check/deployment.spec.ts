import assert from "node:assert/strict";
import { check, placesOf, type Files } from "./support";

const INSTRUCTION = "You answer questions about orders, and nothing else.";
const STALE = ["warning stale-alias"];
const OVERRIDES = ["warning default-stage-has-overrides"];

async function verdict(files: Files) {
  const { findings, failures } = await check(files);
  assert.deepEqual(failures, []);
  return findings.map(({ severity, rule }) => `${severity} ${rule}`);
}

const agent = (more = "", instruction = `instruction = "${INSTRUCTION}"`) =>
  `resource "aws_bedrockagent_agent" "a" {\n${instruction}\n${more}\n}\n`;
const attached = (type: string, body: string) =>
  `${agent()}resource "aws_bedrockagent_agent_${type}" "b" {\nagent_id = aws_bedrockagent_agent.a.agent_id\n${body}\n}\n`;
const alias = (body: string) => attached("alias", body);
const defaultStage = (variable: string, value = "var.v") =>
  `variable "v" {\n${variable}\n}\n${agent(`prompt_override_configuration = [{
  prompt_configurations = [{ prompt_type = "ORCHESTRATION", prompt_creation_mode = "DEFAULT", inference_configuration = [{ temperature = ${value} }] }] }]`)}`;

describe("what fails at deployment, in Terraform", () => {
  const cases: Record<string, [string, string[]]> = {
    "a null version": [
      alias("description = var.commit\nrouting_configuration = [{ agent_version = null }]"),
      ["error alias-routing"],
    ],
    "an empty routing block": [alias("routing_configuration {\n}"), ["error alias-routing"]],
    "a version from a variable": [alias("routing_configuration = [{ agent_version = var.v }]"), []],
    "a name from a variable": [alias('agent_alias_name = lower("${var.env}-live")'), STALE],
    "a description from the name's variable": [
      alias('agent_alias_name = var.env\ndescription = "For ${var.env}"'),
      STALE,
    ],
    "a description from its own variable": [
      alias("agent_alias_name = var.env\ndescription = var.commit"),
      [],
    ],
    "a name that holds a hash": [alias('agent_alias_name = "${var.env}-${sha1(var.prompt)}"'), []],
    "a setting with a default": [defaultStage("default = 0"), OVERRIDES],
    "a setting that cannot be null": [defaultStage("nullable = false"), OVERRIDES],
    "a setting in an object's default": [defaultStage("default = { t = 0.2 }", "var.v.t"), OVERRIDES],
    "a setting that is null by default": [defaultStage("default = null"), []],
    "a setting with no default": [defaultStage(""), []],
    "a literal setting": [defaultStage("", "0.2"), ["error default-stage-has-overrides"]],
    "no instruction": [agent("", ""), ["warning cannot-be-prepared"]],
    "a supervisor": [agent('agent_collaboration = "SUPERVISOR"'), ["warning cannot-be-prepared"]],
    "a supervisor that is prepared later": [
      agent('agent_collaboration = "SUPERVISOR"\nprepare_agent = false'),
      [],
    ],
    "a long session": [agent("idle_session_ttl_in_seconds = 86400"), ["error invalid-property"]],
    "a profile in a model's ARN": [
      agent('foundation_model = "arn:aws:bedrock:${var.region}::foundation-model/us.amazon.nova-lite-v1:0"'),
      ["warning model-id"],
    ],
    "a collaborator's own ARN": [
      attached("collaborator", "agent_descriptor {\nalias_arn = aws_bedrockagent_agent.c.agent_arn\n}"),
      ["error alias-routing"],
    ],
  };
  for (const [title, [text, expected]] of Object.entries(cases)) {
    it(`${title}: ${expected.join() || "passes"}`, async () =>
      assert.deepEqual(await verdict({ "main.tf": text }), expected));
  }

  it("points at the resource that is at fault", async () => {
    const text = attached("collaborator", 'agent_descriptor {\nalias_arn = "${var.prefix}/TSTALIASID"\n}');
    assert.deepEqual(placesOf(await check({ "main.tf": text })), ["alias-routing main.tf:5"]);
  });
});

describe("what fails at deployment, in a Terraform plan", () => {
  function plan(after: object, expressions: object) {
    const [agentType, aliasType] = ["aws_bedrockagent_agent", "aws_bedrockagent_agent_alias"];
    const change = (type: string, values: object) => ({
      type,
      address: `${type}.a`,
      change: { after: { agent_id: "AGENT12345", ...values } },
    });
    const written = { address: `${aliasType}.a`, expressions: { agent_id: {}, ...expressions } };
    return verdict({
      "plan.json": {
        resource_changes: [change(agentType, {}), change(aliasType, after)],
        configuration: { root_module: { resources: [written] } },
      },
    });
  }
  const variable = { references: ["var.v"] };

  it("finds a version that a variable left null", async () => {
    const found = await plan(
      { routing_configuration: [{ agent_version: null }] },
      { routing_configuration: variable },
    );
    assert.deepEqual(found, ["error alias-routing"]);
  });

  it("takes a name from a variable as fixed, unless it holds a hash", async () => {
    assert.deepEqual(await plan({ agent_alias_name: "live" }, { agent_alias_name: variable }), STALE);
    assert.deepEqual(await plan({ agent_alias_name: "v-3fa94c1" }, { agent_alias_name: variable }), []);
  });
});

describe("what fails at deployment, in CloudFormation", () => {
  const template = (agentProperties: object, aliasProperties?: object) =>
    verdict({
      "t.json": {
        Parameters: { Env: { Type: "String" }, Heat: { Type: "Number" } },
        Resources: {
          Agent: { Type: "AWS::Bedrock::Agent", Properties: agentProperties },
          Live: aliasProperties && {
            Type: "AWS::Bedrock::AgentAlias",
            Properties: { AgentId: { Ref: "Agent" }, ...aliasProperties },
          },
        },
      },
    });

  it("takes a name from a parameter as fixed", async () => {
    assert.deepEqual(await template({}, { AgentAliasName: { "Fn::Sub": "${Env}-live" } }), STALE);
    assert.deepEqual(await template({}, { AgentAliasName: { "Fn::Sub": "${Env}-${Agent.UpdatedAt}" } }), []);
  });

  it("warns of a number that a parameter gives a DEFAULT stage", async () => {
    const stage = { PromptCreationMode: "DEFAULT", InferenceConfiguration: { Temperature: { Ref: "Heat" } } };
    assert.deepEqual(
      await template({ PromptOverrideConfiguration: { PromptConfigurations: [stage] } }),
      OVERRIDES,
    );
  });

  it("wants an instruction only with AutoPrepare", async () => {
    assert.deepEqual(await template({}), []);
    assert.deepEqual(await template({ AutoPrepare: "true" }), ["warning cannot-be-prepared"]);
  });
});

describe("a file with too many elements", () => {
  const files = {
    "a.json": `[${"1,".repeat(200)}1]`,
    "a.yaml": "- 1\n".repeat(200),
    "aliases.yaml": `- &a [${"1,".repeat(20)}1]\n${"- *a\n".repeat(10)}`,
    "a.tf": `x = [${"1,".repeat(200)}1]`,
  };
  for (const [name, text] of Object.entries(files)) {
    it(`is refused: ${name}`, async () => {
      const { failures } = await check({ [name]: text }, { maxElements: 100 });
      assert.match(failures.join(), /more than 100 elements\. Raise the limit with --max-elements/);
    });
  }
});
