import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { COMPONENT_TYPES } from "../../bedrock/resource-types";
import { CHAT_TABLE } from "../../functions/chat/settings";
import { refuseProblems } from "../errors";
import { argumentProblems, type ChatApiArgs } from "./args";
import { createChatFunctions } from "./functions";
import { createApi, createRoutes, createStage } from "./gateway";
import { createJwtAuthorizer } from "./jwt";

export type { ChatLimits } from "../../functions/chat/settings";
export type { ChatApiArgs, JwtAuth } from "./args";

/**
 * An authenticated WebSocket API in front of an agent. Only its worker knows the agent,
 * so the URL outlives a change of runtime, or of agent.
 *
 * @example new ChatApi("support", { agent, auth: { issuer: "https://id.example.com", audience: "shop" } })
 */
export class ChatApi extends pulumi.ComponentResource {
  /** The `wss://` URL that clients connect to. */
  readonly url: pulumi.Output<string>;
  /** With IAM auth, a caller needs `execute-api:Invoke` on this. */
  readonly connectArn: pulumi.Output<string>;

  constructor(name: string, args: ChatApiArgs, options?: pulumi.ComponentResourceOptions) {
    refuseProblems(`ChatApi "${name}"`, argumentProblems(args));
    super(COMPONENT_TYPES.chatApi, name, {}, options);
    const { auth = "iam", accessLogs = false } = args;
    const prefix = `${name}-chat`;

    const api = createApi(prefix, this);
    const table = createTable(prefix, this);
    const router = createChatFunctions(prefix, { ...args, api, table }, this);
    const authorizer = auth === "iam" ? undefined : createJwtAuthorizer(prefix, { api, auth }, this);
    const routes = createRoutes(prefix, { api, router, authorizer }, this);
    const stage = createStage(prefix, { api, routes, accessLogs }, this);

    this.url = stage.invokeUrl;
    this.connectArn = pulumi.interpolate`${stage.executionArn}/$connect`;
    this.registerOutputs({ url: this.url, connectArn: this.connectArn });
  }
}

function createTable(name: string, parent: pulumi.Resource): aws.dynamodb.Table {
  return new aws.dynamodb.Table(
    name,
    {
      billingMode: "PAY_PER_REQUEST",
      hashKey: CHAT_TABLE.hashKey,
      attributes: [{ name: CHAT_TABLE.hashKey, type: "S" }],
      ttl: { attributeName: CHAT_TABLE.ttl, enabled: true },
    },
    { parent },
  );
}
