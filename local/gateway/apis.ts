import { isRecord } from "../../bedrock/json";
import { COMPONENT_TYPES } from "../../bedrock/resource-types";
import { JWT_ENV, type JwtSettings } from "../../functions/chat/settings";
import { AWS_TYPES, ofType, type Resource } from "../resource";

const TYPES = {
  route: "aws:apigatewayv2/route:Route",
  integration: "aws:apigatewayv2/integration:Integration",
  authorizer: "aws:apigatewayv2/authorizer:Authorizer",
};

export type Guard =
  | { type: "none" | "iam" }
  /** `required` names the query parameters without which the function is not even asked. */
  | { type: "lambda"; functionUri?: string; required: string[]; jwt?: JwtSettings };

/** A WebSocket API, as its resources describe it. */
export interface WebSocketApi {
  /** Its ChatApi's Pulumi name, or else its own. */
  name: string;
  id: string;
  stage: string;
  /** Of the stage. */
  executionArn: string;
  /** The member of a frame that picks the route. */
  selector: string;
  /** Each route's function. Unset for one that API Gateway may not invoke. */
  routes: Map<string, string | undefined>;
  guard: Guard;
}

export function webSocketApisOf(resources: readonly Resource[]): WebSocketApi[] {
  return ofType(resources, AWS_TYPES.api)
    .filter(({ props }) => props.protocolType === "WEBSOCKET")
    .flatMap((api) => describe(api, resources) ?? []);
}

function describe(api: Resource, resources: readonly Resource[]): WebSocketApi | undefined {
  const own = (type: string) => ofType(resources, type).filter(({ props }) => props.apiId === api.outputs.id);
  const [stage] = own(AWS_TYPES.apiStage);
  if (!stage) return undefined;
  const permitted = (uri: unknown) => permittedFunction(uri, api, resources);
  const routes = own(TYPES.route).map(({ props }) => props);
  const functionOf = (target: unknown) => {
    const integration = own(TYPES.integration).find((each) => target === `integrations/${idOf(each)}`);
    return permitted(integration?.props.integrationUri)?.outputs.invokeArn as string | undefined;
  };

  function guard(): Guard {
    const { authorizationType, authorizerId } = routes.find((route) => route.routeKey === "$connect") ?? {};
    if (authorizationType !== "CUSTOM") return { type: authorizationType === "AWS_IAM" ? "iam" : "none" };
    const authorizer = own(TYPES.authorizer).find((each) => idOf(each) === authorizerId)?.props;
    const lambda = permitted(authorizer?.authorizerUri);
    const sources = (authorizer?.identitySources ?? []) as string[];
    return {
      type: "lambda",
      functionUri: lambda?.outputs.invokeArn as string | undefined,
      required: sources.flatMap((source) => /^route\.request\.querystring\.(.+)/.exec(source)?.[1] ?? []),
      jwt: lambda && jwtSettingsOf(lambda),
    };
  }

  const chatApi = ofType(resources, COMPONENT_TYPES.chatApi).find(({ urn }) => urn === api.parent);
  return {
    name: (chatApi ?? api).name,
    id: idOf(api),
    stage: String(stage.outputs.name),
    executionArn: String(stage.outputs.executionArn),
    selector: /^\$\{?request\.body\.(\w+)/.exec(String(api.props.routeSelectionExpression))?.[1] ?? "",
    routes: new Map(routes.map(({ routeKey, target }) => [String(routeKey), functionOf(target)])),
    guard: guard(),
  };
}

/** The function behind an integration's URI, if a permission lets this API invoke it. */
export function permittedFunction(
  uri: unknown,
  api: Resource,
  resources: readonly Resource[],
  output = "invokeArn",
) {
  const lambda = ofType(resources, AWS_TYPES.function).find(({ outputs }) => outputs[output] === uri);
  const names = [lambda?.outputs.name, lambda?.outputs.arn];
  const isPermitted = ofType(resources, AWS_TYPES.permission).some(
    ({ props: { principal, sourceArn, function: name } }) =>
      principal === "apigateway.amazonaws.com" &&
      names.includes(name) &&
      (typeof sourceArn !== "string" || sourceArn.startsWith(`${String(api.outputs.executionArn)}/`)),
  );
  return isPermitted ? lambda : undefined;
}

export function jwtSettingsOf({ props: { environment } }: Resource): JwtSettings | undefined {
  const json = isRecord(environment) && isRecord(environment.variables) && environment.variables[JWT_ENV];
  if (typeof json !== "string") return undefined;
  const settings = JSON.parse(json) as JwtSettings;
  // An issuer that is another resource's output may have no value on this machine.
  const urls = [settings.issuer, settings.jwksUri ?? settings.issuer];
  return urls.every((url) => URL.canParse(url)) ? settings : undefined;
}

function idOf(resource: Resource): string {
  return String(resource.outputs.id);
}
