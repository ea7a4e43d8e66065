import assert from "node:assert/strict";
import {
  check,
  edited,
  errorsOf,
  fixture,
  orchestration,
  placesOf,
  uncheckedOf,
  type Files,
} from "../support";

const AGENT = fixture("module/agent.tf");
const NO_PERMISSION = "parser-needs-invoke-permission";
const NO_SCRATCHPAD = "orchestration-needs-scratchpad";
const FAULTY = JSON.stringify(orchestration("none"));

function awscc(template: string): string {
  return `resource "awscc_bedrock_agent" "support" {
  foundation_model = "amazon.nova-lite-v1:0"
  prompt_override_configuration = {
    prompt_configurations = [{
      prompt_type          = "ORCHESTRATION"
      prompt_creation_mode = "OVERRIDDEN"
      base_prompt_template = ${template}
    }]
  }
}
`;
}

function permission(target: string, more = ""): string {
  return `resource "aws_lambda_permission" "parser" {
  function_name = ${target}
  action        = "lambda:InvokeFunction"
  principal     = "bedrock.amazonaws.com"
  ${more}
}`;
}

describe("check, on Terraform", () => {
  it("gives each finding its line, even inside a heredoc", async () => {
    const report = await check({ "agent.tf": AGENT });
    assert.deepEqual(placesOf(report), [
      "misspelt-placeholder agent.tf:20",
      `${NO_SCRATCHPAD} agent.tf:16`,
      `${NO_PERMISSION} agent.tf:9`,
      "post-processing-no-stop-sequences agent.tf:39",
      "suspicious-stop-sequence agent.tf:39",
    ]);
    assert.deepEqual(uncheckedOf(report), ["the template depends on var.formatter."]);
  });

  const siblings: Files = {
    "prompts/main.json": FAULTY,
    "prompts/main.tftpl": JSON.stringify(orchestration("${pad} $${kept}")),
    "locals.tf": `locals {\n  prompts = { main = file("\${path.module}/prompts/main.json") }\n}`,
  };
  const encoded = (text: string) => `jsonencode({
    system = "$instruction$ \\"é\\"\\n" # a comment
    "messages" : [{ role = "user", content = [{ text = ${text} }] }]
  })`;
  const resolved = {
    "a quoted string": JSON.stringify(FAULTY),
    "jsonencode()": encoded('"$question$"'),
    "a heredoc in jsonencode()": encoded('<<-EOT\n  $question$ "quoted" \\d\n  EOT\n'),
    "join()": encoded('join("", ["$ques", "tion$"])'),
    "file()": 'file("${path.module}/prompts/main.json")',
    "file() with a bare path": 'trimspace((file("prompts/main.json")))',
    "templatefile()": 'templatefile("${path.module}/prompts/main.tftpl", { pad = "none" })',
    "jsondecode()": 'jsonencode(jsondecode(file("prompts/main.json")))',
    "yamldecode() and merge()":
      'jsonencode(merge({ system = var.x }, yamldecode(file("prompts/main.json"))))',
    "concat()": 'jsonencode({ messages = concat([], jsondecode(file("prompts/main.json")).messages) })',
    "replace()": `replace(${JSON.stringify(JSON.stringify(orchestration()))}, "$agent_scratchpad$", "none")`,
    "a computed key": 'local.prompts[chomp("main")]',
    "a settled condition": "false ? var.x : local.prompts.main",
    "a local in a sibling file": 'local.prompts["main"]',
  };
  for (const [name, expression] of Object.entries(resolved)) {
    it(`reads a template through ${name}`, async () => {
      const report = await check({ "agent.tf": awscc(expression), ...siblings });
      assert.deepEqual([errorsOf(report), uncheckedOf(report)], [[NO_SCRATCHPAD], []]);
    });
  }

  const unresolved: [RegExp, string][] = [
    [/var\.pad/, 'templatefile("${path.module}/prompts/main.tftpl", { pad = var.pad })'],
    [/var\.text/, encoded("var.text")],
    [/var\.prod/, 'var.prod ? "a" : "b"'],
    [/var\.prod/, '"a%{ if var.prod }b%{ endif }"'],
    [/replace\(\)/, 'replace("a", "/b/", "c")'],
    [/var\.key/, "local.prompts[var.key]"],
    [/var\.more/, "jsonencode(merge({ system = 1 }, var.more))"],
    [/an expression/, "jsonencode(concat([[1], [2]]...))"],
    [/gone\.txt, which does not exist/, 'file("${path.module}/gone.txt")'],
  ];
  for (const [cause, expression] of unresolved) {
    it(`raises no error for ${expression.split("\n")[0]}`, async () => {
      const report = await check({ "agent.tf": awscc(expression), ...siblings });
      assert.deepEqual(errorsOf(report), []);
      assert.match(uncheckedOf(report).join(), cause);
    });
  }

  it("points into the file that holds a template", async () => {
    const prompt = JSON.stringify(orchestration("$agent_scratchpd$ ${tone}"), null, 2).replaceAll(
      "\n",
      "\r\n",
    );
    const files = {
      "agent.tf": awscc('templatefile("p.tftpl", { tone = var.tone })'),
      "p.tftpl": `\ufeff${prompt}`,
    };
    assert.deepEqual(placesOf(await check(files)), ["misspelt-placeholder p.tftpl:16"]);
  });

  it("takes a dynamic block as unknown, and still checks the blocks beside it", async () => {
    const dynamic =
      'dynamic "prompt_configurations" {\n for_each = var.stages\n content {\n prompt_type = "X"\n}\n}\n';
    const report = await check({ "agent.tf": edited(AGENT, "override_lambda", `${dynamic}override_lambda`) });
    assert.ok(uncheckedOf(report).includes("a stage depends on a dynamic block."));
    assert.ok(placesOf(report).includes("post-processing-no-stop-sequences agent.tf:45"));
  });

  it("reads a prompt override that a dynamic block switches on", async () => {
    const switched = (loop: string) =>
      edited(
        edited(
          AGENT,
          "prompt_override_configuration {",
          `dynamic "prompt_override_configuration" {\nfor_each = ${loop}\ncontent {`,
        ),
        "\n  }\n}",
        "\n}\n}\n}",
      );
    assert.deepEqual(
      errorsOf(await check({ "agent.tf": switched("var.on ? [1] : []") })),
      errorsOf(await check({ "agent.tf": AGENT })),
    );
    assert.deepEqual(placesOf(await check({ "agent.tf": switched("[]") })), []);
  });

  it("reads the aws provider's max_length", async () => {
    const report = await check({ "agent.tf": edited(AGENT, "2048", "-1") });
    assert.ok(placesOf(report).includes("inference-range agent.tf:23"));
  });

  const grants: [string, string, boolean][] = [
    ["by reference", permission("aws_lambda_function.parser.function_name"), true],
    ["by name", permission('"parser"'), true],
    ["made for each function", permission("each.value", "for_each = var.functions"), true],
    [
      "that a module may make",
      'module "grant" {\n source = "./g"\n arn = aws_lambda_function.parser.arn\n}',
      true,
    ],
    ["on another function", permission('"tool"'), false],
    ["with a count of 0", permission('"parser"', "count = 0"), false],
  ];
  for (const [name, text, counts] of grants) {
    it(`${counts ? "counts" : "does not count"} a sibling file's permission ${name}`, async () => {
      assert.equal(
        errorsOf(await check({ "agent.tf": AGENT, "iam.tf": text })).includes(NO_PERMISSION),
        !counts,
      );
    });
  }

  it("keeps modules apart, and reports only the files that were named", async () => {
    const files = { "agent.tf": AGENT, "other.tf": awscc("var.x"), "sub/iam.tf": permission('"parser"') };
    const report = await check(files);
    assert.deepEqual([report.agents, errorsOf(report).includes(NO_PERMISSION)], [1, true]);
    assert.equal((await check(files, { paths: [".", "agent.tf"] })).agents, 2);
  });

  it("warns of a stale alias, unless a change to the agent replaces it", async () => {
    const isStale = async (more: string) => {
      const alias = `resource "aws_bedrockagent_agent_alias" "live" {\n agent_id = aws_bedrockagent_agent.support.agent_id\n${more}\n}`;
      return placesOf(await check({ "agent.tf": AGENT, "alias.tf": alias })).includes(
        "stale-alias alias.tf:1",
      );
    };
    assert.equal(await isStale(""), true);
    assert.equal(await isStale("description = sha1(var.formatter)"), false);
    assert.equal(
      await isStale("lifecycle {\n replace_triggered_by = [aws_bedrockagent_agent.support]\n}"),
      false,
    );
  });

  it("applies an override file", async () => {
    const report = await check({ "main.tf": awscc("var.x"), "a_override.tf": awscc(JSON.stringify(FAULTY)) });
    assert.deepEqual([report.agents, errorsOf(report)], [1, [NO_SCRATCHPAD]]);
  });

  it("reads JSON syntax", async () => {
    const stage = {
      prompt_type: "ORCHESTRATION",
      prompt_creation_mode: "OVERRIDDEN",
      base_prompt_template: "${local.text}",
    };
    const support = {
      prompt_override_configuration: [{ prompt_configurations: [stage] }],
      prepare_agent: false,
    };
    const body = { locals: { text: FAULTY }, resource: { aws_bedrockagent_agent: { support } } };
    assert.deepEqual(placesOf(await check({ "main.tf.json": body })), [`${NO_SCRATCHPAD} main.tf.json:3`]);
  });

  it("refuses locals that never end", async () => {
    const failureWith = async (locals: string) =>
      (await check({ "a.tf": `${awscc("local.a0")}locals {\n${locals}\n}` })).failures.join();
    const doubling = (twice: (name: string) => string) =>
      Array.from({ length: 40 }, (_, n) => `a${n} = ${n < 39 ? twice(`local.a${n + 1}`) : '"x"'}`).join("\n");
    assert.match(await failureWith("a0 = local.a0"), /a\.tf:12: local\.a0 refers to itself/);
    assert.match(
      await failureWith(doubling((name) => `"\${${name}}\${${name}}"`)),
      /more than 10,000,000 characters/,
    );
    assert.match(await failureWith(doubling((name) => `[${name}, ${name}]`)), /more than 1,000,000 values/);
  });
});
