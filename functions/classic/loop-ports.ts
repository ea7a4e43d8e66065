import type { Definition } from "../../bedrock/definition";
import { ValidationFailed } from "../../bedrock/service-errors";
import type { Ports } from "../loop/ports";
import { actionClient } from "./action-client";
import { type AgentIdentity, type Invoke, lambdaCaller } from "./lambda-call";
import type { parserClient } from "./parser-client";

export type ParserClient = typeof parserClient;

const noParser: Ports["parser"] = () =>
  Promise.reject(new ValidationFailed("The agent has no parser function."));

/**
 * The loop's ports to parser and tool Lambdas, which speak Bedrock's formats on both runtimes.
 * `createParser` is handed in, so that only an agent with such a function bundles it.
 */
export function lambdaPorts(
  invoke: Invoke,
  definition: Definition,
  agent: AgentIdentity,
  createParser?: ParserClient,
): Pick<Ports, "parser" | "tool"> {
  const callLambda = lambdaCaller(invoke, agent);
  return { parser: createParser?.(callLambda, definition) ?? noParser, tool: actionClient(callLambda) };
}
