import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { StagedAgent } from "../../components";
import { createSecrets } from "../../components/tools/secrets";
import { ACCOUNT, BASE, register } from "./register";

describe("access to what is outside the stack", () => {
  it("covers an existing guardrail's cross-Region profiles", async () => {
    const stack = await register(() => {
      new StagedAgent("guarded", { ...BASE, runtime: "converse", guardrail: { id: "abc123", version: "2" } });
    });
    const resources = stack
      .all("role")
      .flatMap((role) => stack.statementsOf(role))
      .flatMap(({ Action, Resource }) => (Action.includes("bedrock:ApplyGuardrail") ? Resource : []));
    assert.deepEqual(resources, [
      `arn:aws:bedrock:us-east-1:${ACCOUNT}:guardrail/abc123`,
      `arn:aws:bedrock:*:${ACCOUNT}:guardrail-profile/*`,
    ]);
  });

  it("covers a secret's own KMS key, through Secrets Manager only", () => {
    const arn = `arn:aws:secretsmanager:us-east-1:${ACCOUNT}:secret:carrier`;
    const kmsKeyArn = `arn:aws:kms:us-east-1:${ACCOUNT}:key/1234`;
    const granted = (secrets) => createSecrets("tool", secrets, {} as pulumi.Resource).permissions;
    const read = { actions: ["secretsmanager:GetSecretValue"], resources: [arn] };
    assert.deepEqual(granted({}), []);
    assert.deepEqual(granted({ key: { arn } }), [read]);
    assert.deepEqual(granted({ key: { arn, kmsKeyArn } }), [
      read,
      {
        actions: ["kms:Decrypt"],
        resources: [kmsKeyArn],
        conditions: { StringLike: { "kms:ViaService": "secretsmanager.*.amazonaws.com" } },
      },
    ]);
  });
});
