import type { Resource } from "../resource";

/** What the child is started with, as its one argument. */
export interface ProgramArguments {
  project: string;
  stack: string;
  region: string;
  entry: string;
  timeLimit?: number;
}

export interface Registered {
  resources: Resource[];
  outputs: Record<string, unknown>;
  notes: string[];
}

export interface LookupRequest {
  type: "lookup";
  id: number;
  token: string;
  args: Record<string, unknown>;
}

export interface LookupAnswer {
  id: number;
  result: Record<string, unknown>;
}

export type FromProgram =
  LookupRequest | ({ type: "done" } & Registered) | { type: "failed"; message: string };
