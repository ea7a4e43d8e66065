import type { Definition } from "../../bedrock/definition";
import type { Ports } from "../loop/ports";
import { actionClient } from "./action-client";
import { type AgentIdentity, type Invoke, lambdaCaller } from "./lambda-call";
import { parserClient } from "./parser-client";

/** The loop's ports to parser and tool Lambdas, which speak Bedrock's formats on both runtimes. */
export function lambdaPorts(
  invoke: Invoke,
  definition: Definition,
  agent: AgentIdentity,
): Pick<Ports, "parser" | "tool"> {
  const callLambda = lambdaCaller(invoke, agent);
  return { parser: parserClient(callLambda, definition), tool: actionClient(callLambda) };
}
