import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { Permission } from "../iam";

/** A secret that is already in Secrets Manager. */
export interface ExistingSecret {
  arn: pulumi.Input<string>;
  /** The customer managed KMS key that encrypts it, if one does. The key's ARN, not an alias's. */
  kmsKeyArn?: pulumi.Input<string>;
}

/** A value to keep in a new Secrets Manager secret, or a secret that exists. */
export type SecretArg = pulumi.Input<string> | ExistingSecret;

export interface ToolSecrets {
  /** By the name that the handler reads each as. */
  arns: Record<string, pulumi.Input<string>>;
  /** The values that must be stored before the tool is first called. */
  versions: pulumi.Resource[];
  /** What reading them takes. Empty when there are none. */
  permissions: Permission[];
}

export function createSecrets(
  name: string,
  secrets: Record<string, SecretArg>,
  parent: pulumi.Resource,
): ToolSecrets {
  const created: Omit<ToolSecrets, "permissions"> = { arns: {}, versions: [] };
  for (const [key, value] of Object.entries(secrets)) {
    if (isExisting(value)) {
      created.arns[key] = value.arn;
      continue;
    }
    const secret = new aws.secretsmanager.Secret(`${name}-${key}`, {}, { parent });
    const stored = { secretId: secret.id, secretString: pulumi.secret(value) };
    created.versions.push(new aws.secretsmanager.SecretVersion(`${name}-${key}`, stored, { parent }));
    created.arns[key] = secret.arn;
  }
  const keys = Object.values(secrets)
    .filter(isExisting)
    .flatMap(({ kmsKeyArn }) => kmsKeyArn ?? []);
  return { ...created, permissions: mayRead(Object.values(created.arns), keys) };
}

function mayRead(secrets: pulumi.Input<string>[], keys: pulumi.Input<string>[]): Permission[] {
  return [
    { actions: ["secretsmanager:GetSecretValue"], resources: secrets },
    {
      actions: ["kms:Decrypt"],
      resources: keys,
      // The key may also protect other data, which the tool has no business with.
      conditions: { StringLike: { "kms:ViaService": "secretsmanager.*.amazonaws.com" } },
    },
  ].filter(({ resources }) => resources.length > 0);
}

/** An Output answers to any property name, so it is ruled out first. */
function isExisting(value: SecretArg): value is ExistingSecret {
  return typeof value === "object" && !pulumi.Output.isInstance(value) && "arn" in value;
}
