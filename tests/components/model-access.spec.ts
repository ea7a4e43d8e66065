import assert from "node:assert/strict";
import { modelPermissions } from "../../components/model-access";

const account = { partition: "aws", region: "eu-west-1", id: "111122223333" };
const resources = (model: string) =>
  modelPermissions(model, "converse", account)
    .slice(0, -1)
    .flatMap((each) => each.resources);
const actions = ["bedrock:InvokeModel", "bedrock:InvokeModelWithResponseStream"];
const own = (resource: string) => `arn:aws:bedrock:eu-west-1:111122223333:${resource}`;

describe("access to a model", () => {
  it("names a plain model in this region alone", () => {
    assert.deepEqual(resources("amazon.nova-lite-v1:0"), [
      "arn:aws:bedrock:eu-west-1::foundation-model/amazon.nova-lite-v1:0",
    ]);
    assert.deepEqual(resources(own("provisioned-model/abc")), [own("provisioned-model/abc")]);
  });

  it("reaches a profile's model in any region, and only through the profile", () => {
    const profile = own("inference-profile/global.anthropic.claude-sonnet-4-6");
    for (const model of ["global.anthropic.claude-sonnet-4-6", profile]) {
      assert.deepEqual(modelPermissions(model, "converse", account), [
        { actions, resources: [profile] },
        {
          actions,
          resources: ["arn:aws:bedrock:*::foundation-model/anthropic.claude-sonnet-4-6"],
          conditions: { StringEquals: { "bedrock:InferenceProfileArn": profile } },
        },
        { actions, resources: [own("project/default")] },
      ]);
    }
  });

  it("knows India's profiles", () =>
    assert.deepEqual(resources("in.openai.gpt-5.6-luna"), [
      own("inference-profile/in.openai.gpt-5.6-luna"),
      "arn:aws:bedrock:*::foundation-model/openai.gpt-5.6-luna",
    ]));

  it("leaves an application profile's model open, since its ARN does not name one", () => {
    const profile = own("application-inference-profile/abc");
    assert.deepEqual(resources(profile), [profile, "arn:aws:bedrock:*::foundation-model/*"]);
  });
});
