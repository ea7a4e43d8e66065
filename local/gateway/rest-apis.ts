import { COMPONENT_TYPES } from "../../bedrock/resource-types";
import type { JwtSettings } from "../../functions/chat/settings";
import { AWS_TYPES, ofType, type Resource } from "../resource";
import { jwtSettingsOf, permittedFunction } from "./apis";

/** A method of the `{proxy+}` resource. A function is unset when API Gateway may not invoke it. */
export interface RestMethod {
  guard: { type: "none" | "iam" } | { type: "token"; functionArn?: string; jwt?: JwtSettings };
  functionArn?: string;
}

/** A ChatApi's REST API, as its resources describe it. */
export interface RestApi {
  /** Its ChatApi's Pulumi name. */
  name: string;
  stage: string;
  /** Of the stage. */
  executionArn: string;
  methods: Map<string, RestMethod>;
  /** The headers of API Gateway's own errors, as mapping expressions, by `DEFAULT_4XX` or `DEFAULT_5XX`. */
  errorHeaders: Map<string, Record<string, string>>;
}

export function restApisOf(resources: readonly Resource[]): RestApi[] {
  return ofType(resources, AWS_TYPES.restApi).flatMap((api) => describe(api, resources) ?? []);
}

function describe(api: Resource, resources: readonly Resource[]): RestApi | undefined {
  const own = (type: string) =>
    ofType(resources, type).filter(({ props }) => (props.restApi ?? props.restApiId) === api.outputs.id);
  const chatApi = ofType(resources, COMPONENT_TYPES.chatApi).find(({ urn }) => urn === api.parent);
  const [stage] = own(AWS_TYPES.restStage);
  const proxy = own(AWS_TYPES.restResource).find(({ props }) => props.pathPart === "{proxy+}");
  if (!chatApi || !stage || !proxy) return undefined;
  const ofProxy = (type: string) =>
    own(type).flatMap(({ props }) => (props.resourceId === proxy.outputs.id ? [props] : []));

  function guardOf({ authorization, authorizerId }: Resource["props"]): RestMethod["guard"] {
    if (authorization !== "CUSTOM") return { type: authorization === "NONE" ? "none" : "iam" };
    const authorizer = own(AWS_TYPES.restAuthorizer).find(({ outputs }) => outputs.id === authorizerId);
    const lambda = permittedFunction(authorizer?.props.authorizerUri, api, resources);
    return { type: "token", functionArn: arnOf(lambda), jwt: lambda && jwtSettingsOf(lambda) };
  }

  function streamedBy(httpMethod: unknown): Resource | undefined {
    const integration = ofProxy(AWS_TYPES.restIntegration).find((each) => each.httpMethod === httpMethod);
    if (integration?.responseTransferMode !== "STREAM") return undefined;
    return permittedFunction(integration.uri, api, resources, "responseStreamingInvokeArn");
  }

  return {
    name: chatApi.name,
    stage: String(stage.props.stageName),
    executionArn: String(stage.outputs.executionArn),
    methods: new Map(
      ofProxy(AWS_TYPES.restMethod).map((method) => [
        String(method.httpMethod),
        { guard: guardOf(method), functionArn: arnOf(streamedBy(method.httpMethod)) },
      ]),
    ),
    errorHeaders: new Map(
      own(AWS_TYPES.restResponse).map(({ props }) => [
        String(props.responseType),
        (props.responseParameters ?? {}) as Record<string, string>,
      ]),
    ),
  };
}

function arnOf(lambda: Resource | undefined): string | undefined {
  return lambda?.outputs.arn as string | undefined;
}
