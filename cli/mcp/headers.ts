import { GetSecretValueCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { CannotRunError, messageOf } from "../../local/errors";
import type { RegisteredServer } from "../../local/mcp-servers";
import { PLACEHOLDER_SECRET } from "../../local/program/config";
import { localSecret } from "../../local/services/secrets";
import { SETUP_FILE } from "../../local/setup";
import type { Stack } from "../../local/stack";

/** A server's headers, as a local run would have them. A secret that this machine lacks is read from AWS. */
export async function headersOf(
  stack: Stack,
  { server, headerSecrets }: RegisteredServer,
  isLocal: boolean,
): Promise<Record<string, string>> {
  const headers: Record<string, string> = {};
  for (const [header, arn] of Object.entries(headerSecrets)) {
    const lacking = (why: string, key: string) =>
      new CannotRunError(
        `\`mcp.${server}.headers.${header}\` has no value on this machine: ${why}. ` +
          `Give one in ${SETUP_FILE}, such as secrets: { "${key}": process.env.TOKEN }`,
      );
    const { key, value } = localSecret(stack, arn);
    if (value === undefined && isLocal) throw lacking("--local reads nothing from AWS", key);
    if (!isLocal && value?.includes(PLACEHOLDER_SECRET))
      throw lacking("only Pulumi can decrypt secret config", "CONFIG_KEY");
    headers[header] =
      value ??
      (await storedSecret(arn).catch((error: unknown) => {
        throw lacking(`Secrets Manager gave none (${messageOf(error)})`, key);
      }));
  }
  return headers;
}

async function storedSecret(arn: string): Promise<string> {
  const client = new SecretsManagerClient({ region: arn.split(":")[3] });
  const { SecretString } = await client.send(new GetSecretValueCommand({ SecretId: arn }));
  if (SecretString === undefined) throw new Error("the secret is binary");
  return SecretString;
}
