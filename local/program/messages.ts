import type { Resource } from "../resource";
import type { Config } from "./config";

/** The first message that the child is sent. */
export interface ProgramArguments {
  project: string;
  stack: string;
  region: string;
  entry: string;
  config: Config;
  timeLimit?: number;
  /** It must then check that what it has loaded is still current. */
  wasStartedAhead: boolean;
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
  | LookupRequest
  | ({ type: "done" } & Registered)
  | { type: "failed"; message: string }
  | { type: "outdated" };
