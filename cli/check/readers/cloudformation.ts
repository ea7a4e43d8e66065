import type { ResourceKind, Scope } from "../resource";
import { at, entriesOf, itemsOf, mapping, property, textOf, unknown, type Tree } from "../tree";
import { resolveIntrinsics, SAMPLE_DEPLOYMENT } from "./cloudformation-intrinsics";

const KINDS = new Map<string | undefined, ResourceKind>([
  ["AWS::Bedrock::Agent", "agent"],
  ["AWS::Bedrock::AgentAlias", "agentAlias"],
  ["AWS::Lambda::Function", "function"],
  ["AWS::Serverless::Function", "function"],
  ["AWS::Lambda::Version", "functionAlias"],
  ["AWS::Lambda::Alias", "functionAlias"],
  ["AWS::Lambda::Permission", "permission"],
  ["AWS::CloudFormation::Stack", "nested"],
  ["AWS::Serverless::Application", "nested"],
]);

export function isCloudFormation(document: Tree): boolean {
  return property(document, "Resources")?.kind === "mapping";
}

/** A CloudFormation or SAM template, which is also what the CDK synthesises. */
export function readCloudFormation(template: Tree, deployment = SAMPLE_DEPLOYMENT): Scope {
  const resources = property(template, "Resources");
  const sections = {
    mappings: property(template, "Mappings"),
    parameters: property(template, "Parameters"),
    deployment,
  };
  return declarations(resources).flatMap(([address, resource]) => {
    const kind = KINDS.get(textOf(property(resource, "Type"))?.trim());
    if (!kind) return [];
    const { place } = resource;
    const properties = at(resource, "Fn::Transform")
      ? unknown("Fn::Transform", place)
      : resolveIntrinsics(property(resource, "Properties") ?? mapping([], place), sections);
    return { kind, address, place, properties };
  });
}

/** The body of an `Fn::ForEach` is read once, with the loop's variable unknown. */
function declarations(resources: Tree | undefined): [string, Tree][] {
  return entriesOf(resources).flatMap(([name, value]) =>
    name.startsWith("Fn::ForEach::") ? declarations(itemsOf(value)[2]) : [[name, value]],
  );
}
