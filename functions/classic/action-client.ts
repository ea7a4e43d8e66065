import * as z from "zod";
import type { ActionGroupEvent, Parameter } from "../../bedrock/action-group-wire";
import { DependencyFailed, ValidationFailed } from "../../bedrock/service-errors";
import type { LambdaTool } from "../../bedrock/tools";
import type { Ports } from "../loop/ports";
import { argumentsAsText } from "../protocol/arguments";
import type { CallLambda } from "./lambda-call";

const bodies = z.record(z.string(), z.object({ body: z.string() }));
const attributes = z.record(z.string(), z.string()).nullish();
const responseState = z.enum(["FAILURE", "REPROMPT"]).nullish();

const envelope = z.object({
  response: z.union([
    z.object({ functionResponse: z.object({ responseState, responseBody: bodies }) }),
    z.object({ httpStatusCode: z.coerce.number(), responseState, responseBody: bodies.default({}) }),
  ]),
  sessionAttributes: attributes,
  promptSessionAttributes: attributes,
  status: z.enum(["unknown", "error"]).optional().catch(undefined),
});

/** Calls a tool's Lambda as Bedrock calls an action group's. One of ours also gets its arguments typed. */
export function actionClient(callLambda: CallLambda): Ports["tool"] {
  return async ({ tool, input, idempotencyKey, approval, turn }, signal) => {
    const { route, functionArn } = tool;
    if (!functionArn) throw new ValidationFailed(`The action group ${route.group} has no Lambda.`);
    const { inputText, sessionId, sessionAttributes, promptSessionAttributes } = turn;
    const { parameters, body } = parametersOf(tool, approval === "check" ? {} : input);
    const event: Omit<ActionGroupEvent, "messageVersion" | "agent"> = {
      inputText,
      sessionId,
      actionGroup: route.group,
      ...("function" in route
        ? { function: route.function }
        : { apiPath: route.apiPath, httpMethod: route.httpMethod }),
      parameters,
      ...(body && { requestBody: { content: { [body.mediaType]: { properties: body.properties } } } }),
      sessionAttributes: { ...sessionAttributes },
      promptSessionAttributes: { ...promptSessionAttributes },
      ...(tool.typed && { call: { input, idempotencyKey, approval } }),
    };

    const label = `The tool ${tool.label}`;
    const { data } = envelope.safeParse(await callLambda(label, functionArn, event, signal, tool.readOnly));
    if (!data) throw new DependencyFailed(`${label} did not answer in the format of an action group.`);
    Object.assign(sessionAttributes, data.sessionAttributes);
    Object.assign(promptSessionAttributes, data.promptSessionAttributes);

    const response = "functionResponse" in data.response ? data.response.functionResponse : data.response;
    const output = Object.values(response.responseBody)[0]?.body ?? "";
    if (response.responseState === "FAILURE") throw new DependencyFailed(`${label} failed`, output);
    if (response.responseState === "REPROMPT") return { output, status: "rejected" };
    const isError = "httpStatusCode" in data.response && data.response.httpStatusCode >= 400;
    return { output, status: data.status ?? (isError ? "error" : "success") };
  };
}

/** A call's arguments as text, in the order of their schema. An API takes some in its request body. */
export function parametersOf({ inputSchema, route }: LambdaTool, input: Record<string, unknown>) {
  const texts = argumentsAsText(input);
  const all = Object.entries(inputSchema.properties ?? {})
    .filter(([name]) => Object.hasOwn(texts, name))
    .map(([name, { type }]): Parameter => ({
      name,
      type: typeof type === "string" ? type : "string",
      value: texts[name] ?? "",
    }));
  const body = "body" in route ? route.body : undefined;
  const properties = all.filter(({ name }) => body?.names.includes(name));
  return {
    parameters: all.filter((each) => !properties.includes(each)),
    body: body && properties.length > 0 ? { mediaType: body.mediaType, properties } : undefined,
  };
}
