import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { DEFAULT_REFUSAL_TEXT } from "../functions/contract/replies";
import { fingerprint } from "./fingerprint";
import { type Account, bedrockArn } from "./iam";
import { resourceName } from "./names";
import type { ExistingGuardrail, GuardrailArgs } from "./staged-agent-args";

export interface PlannedGuardrail {
  /** What `bedrock:ApplyGuardrail` must be allowed on. */
  arns: pulumi.Output<string>[];
  configuration: { guardrailIdentifier: pulumi.Output<string>; guardrailVersion: pulumi.Output<string> };
}

const HARMS = ["HATE", "INSULTS", "SEXUAL", "VIOLENCE", "MISCONDUCT"];
/** A guardrail's name may have 50 characters, and Pulumi adds 8. */
const MAX_NAME = 42;

export function createGuardrail(
  name: string,
  args: { guardrail: GuardrailArgs | ExistingGuardrail; account: pulumi.Output<Account>; publish: boolean },
  parent: pulumi.Resource,
): PlannedGuardrail {
  if ("id" in args.guardrail) return existingGuardrail(args.guardrail, args.account);
  const settings = guardrailSettings(args.guardrail);
  const guardrail = new aws.bedrock.Guardrail(resourceName(name, MAX_NAME), settings, { parent });
  const version = args.publish
    ? new aws.bedrock.GuardrailVersion(
        name,
        // A new description makes a new version. The old one stays, for the agent versions that name it.
        { guardrailArn: guardrail.guardrailArn, description: fingerprint(settings), skipDestroy: true },
        { parent },
      ).version
    : pulumi.output("DRAFT");
  return {
    arns: [guardrail.guardrailArn],
    configuration: { guardrailIdentifier: guardrail.guardrailId, guardrailVersion: version },
  };
}

function existingGuardrail(
  { id, version }: ExistingGuardrail,
  account: pulumi.Output<Account>,
): PlannedGuardrail {
  const arn = pulumi
    .output({ id, account })
    .apply((known) =>
      known.id.startsWith("arn:") ? known.id : bedrockArn(known.account, `guardrail/${known.id}`),
    );
  // It may be a cross-Region guardrail, which also needs its profile in every Region that it routes to.
  const profiles = account.apply((known) => bedrockArn({ ...known, region: "*" }, "guardrail-profile/*"));
  return {
    arns: [arn, profiles],
    configuration: { guardrailIdentifier: pulumi.output(id), guardrailVersion: pulumi.output(version) },
  };
}

function guardrailSettings(args: GuardrailArgs): aws.bedrock.GuardrailArgs {
  const { strength = "MEDIUM", blockedMessage = DEFAULT_REFUSAL_TEXT, blockedWords = [] } = args;
  const topics = Object.entries(args.deniedTopics ?? {});
  return {
    blockedInputMessaging: blockedMessage,
    blockedOutputsMessaging: blockedMessage,
    contentPolicyConfig: {
      filtersConfigs: [
        ...HARMS.map((type) => ({ type, inputStrength: strength, outputStrength: strength })),
        // Bedrock looks for prompt attacks in input only.
        { type: "PROMPT_ATTACK", inputStrength: strength, outputStrength: "NONE" },
      ],
    },
    ...(topics.length > 0 && {
      topicPolicyConfig: {
        topicsConfigs: topics.map(([name, definition]) => ({ name, definition, type: "DENY" })),
      },
    }),
    ...(blockedWords.length > 0 && {
      wordPolicyConfig: { wordsConfigs: blockedWords.map((text) => ({ text })) },
    }),
  };
}
