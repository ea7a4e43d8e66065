import type { Place, Tree } from "./tree";

export type ResourceKind =
  | "agent"
  | "agentAlias"
  | "actionGroup"
  | "collaborator"
  | "knowledgeBaseAssociation"
  | "function"
  /** Or a version: either stands between a function and its caller. */
  | "functionAlias"
  | "permission"
  /** A module or nested stack, whose contents are not seen. */
  | "nested";

/** What every reader yields, whatever the format. */
export interface Resource {
  kind: ResourceKind;
  /** What findings call it, and what references to it hold. */
  address: string;
  place: Place;
  properties: Tree;
  /** AWS wrote these values, so DEFAULT stages hold its defaults. */
  dump?: boolean;
}

/** Resources that can refer to one another: a template, a Terraform module or a plan. */
export type Scope = Resource[];
