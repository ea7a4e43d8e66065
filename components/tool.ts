import type { Input } from "@pulumi/pulumi";
import type { output, ZodObject } from "zod";
import type { ToolHandler } from "../functions/tool/context";
import type { Callback } from "./bundle/from-module";
import type { SchemaFunction } from "./bundle/schema";
import type { Permission } from "./iam";
import type { VpcArgs } from "./lambda";

/** A value to keep in a new Secrets Manager secret, or a secret that exists. */
export type SecretArg = Input<string> | { arn: Input<string> };

export interface ToolArgs<
  Parameters extends ZodObject = ZodObject,
  Env extends string = string,
  Secret extends string = string,
> {
  /** Tells the model what the tool does, and when to use it. */
  description: string;
  /**
   * Anything that JSON can carry. The handler sees only arguments that fit.
   * @example (z) => z.object({ id: z.string().describe("The order's id") })
   * @default none
   */
  parameters?: SchemaFunction<Parameters>;
  handler: Callback<ToolHandler<output<Parameters>, NoInfer<Env>, NoInfer<Secret>>>;
  /** Reaches the handler as `env`. */
  environment?: Record<Env, Input<string>>;
  /** Read from Secrets Manager at run time. Reaches the handler as `secrets`. */
  secrets?: Record<Secret, SecretArg>;
  /** What the tool may do in AWS, beyond writing its log and reading its secrets. */
  permissions?: Input<Input<Permission>[]>;
  /** Past it, the model is told that the tool is unavailable. @default 20 */
  timeoutSeconds?: Input<number>;
  /** @default 512 */
  memoryMb?: Input<number>;
  vpc?: VpcArgs;
}

/** A tool, with its handler's types checked and put away. */
export type Tool = Omit<ToolArgs, "handler"> & {
  handler: Callback<(args: never, context: never) => unknown>;
};

/** Defines a tool. Its handler's arguments, `env` and `secrets` are typed from the rest. */
export function tool<Parameters extends ZodObject, Env extends string = never, Secret extends string = never>(
  args: ToolArgs<Parameters, Env, Secret>,
): Tool {
  return args;
}
