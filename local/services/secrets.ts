import * as z from "zod";
import { localArn } from "../account";
import type { Context } from "../context";
import type { Route } from "../deployment-types";
import { signerOf } from "../iam/iam";
import { AWS_TYPES, ofType } from "../resource";
import { entryOf, SETUP_FILE } from "../setup";
import type { Stack } from "../stack";
import { jsonBody } from "./operation";

const requestSchema = z.object({ SecretId: z.string() });

/** GetSecretValue: from the stack's secret versions, or else from the local setup. */
export function secretsRoute({ stack, iam, cannotRun }: Context): Route {
  return async (request) => {
    if (request.headers.get("x-amz-target") !== "secretsmanager.GetSecretValue") return undefined;
    const { SecretId: id } = await jsonBody(request, requestSchema);
    const { arn, name, key, value } = localSecret(stack, id);
    iam.authorize(signerOf(request).principal, "secretsmanager:GetSecretValue", arn);
    if (value !== undefined) return Response.json({ ARN: arn, Name: name, SecretString: value });
    const fix = `Give one in ${SETUP_FILE}: secrets: { "${key}": "…" }`;
    throw cannotRun("ResourceNotFoundException", `The secret ${key} has no value on this machine. ${fix}`);
  };
}

/** A secret as this machine knows it. `key` is what the local setup would call it. */
export function localSecret(stack: Stack, id: string) {
  const secret = ofType(stack.resources, AWS_TYPES.secret).find(({ outputs }) =>
    [outputs.arn, outputs.name].includes(id),
  );
  // An ARN ends in the name, a hyphen and six random characters.
  const outsideArn = id.startsWith("arn:")
    ? id
    : localArn("secretsmanager", stack.region, `secret:${id}-LOCAL0`);
  const arn = secret ? String(secret.outputs.arn) : outsideArn;
  const name = arn.replace(/^.*:secret:|-\w{6}$/g, "");

  const version = ofType(stack.resources, AWS_TYPES.secretVersion).findLast(
    ({ props }) => props.secretId === arn || props.secretId === name,
  );
  const key = secret?.name ?? name;
  const given = [id, name, key].map((each) => entryOf(stack.setup.secrets, each));
  const value = [version?.props.secretString, version?.props.secretStringWo, ...given].find(
    (each) => typeof each === "string",
  );
  return { arn, name, key, value };
}
