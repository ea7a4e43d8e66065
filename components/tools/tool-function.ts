import type * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { FunctionDefinition } from "../../bedrock/action-groups";
import { COMPONENT_TYPES } from "../../bedrock/resource-types";
import type { JsonSchema } from "../../bedrock/tools";
import { TOOL_ENV } from "../../functions/tool/settings";
import { bundleHandler } from "../bundle/bundle";
import { ownModule } from "../bundle/from-module";
import { BundledSchema } from "../bundle/schema";
import type { Permission } from "../iam";
import { createLambda } from "../lambda";
import type { Tool } from "../tool";
import { inputSchemaOf, NO_PARAMETERS } from "./input-schema";
import { parameterDefinitions } from "./parameters";
import { createSecrets } from "./secrets";

type ToolFunctionArgs = Tool & { toolName: string; publish: boolean };

const DEFAULT_TIMEOUT_SECONDS = 20;
/** Lets the handler tell the model of a time-out, where Lambda's own would fail the turn. */
const GRACE_SECONDS = 5;

/** One tool's Lambda, with its own role, log group and secrets. */
export class ToolFunction extends pulumi.ComponentResource {
  readonly function: aws.lambda.Function;
  /** The ARN that the agent calls: a version's, when the agent is published. */
  readonly arn: pulumi.Output<string>;
  /** What the model is told on Classic. */
  readonly definition: FunctionDefinition;
  /** The parameters as the model is told of them on Converse. */
  readonly inputSchema: JsonSchema;
  /** Whether any call to it may need approval. */
  readonly approval: boolean;

  constructor(name: string, args: ToolFunctionArgs, options: pulumi.ComponentResourceOptions) {
    const label = `Tool "${args.toolName}"`;
    const schema = args.parameters && new BundledSchema(`${label}: \`parameters\``, args.parameters);
    const inputSchema = schema ? inputSchemaOf(label, schema) : NO_PARAMETERS;
    // These inputs are what the rules on tools judge.
    const tools = [
      { name: args.toolName, inputSchema: JSON.stringify(inputSchema), approval: Boolean(args.approval) },
    ];
    super(COMPONENT_TYPES.toolFunction, name, { tools, permissions: args.permissions }, options);
    this.approval = Boolean(args.approval);
    this.inputSchema = inputSchema;
    this.definition = {
      name: args.toolName,
      description: args.description,
      parameters: parameterDefinitions(inputSchema),
    };

    const environment = args.environment ?? {};
    const secrets = createSecrets(name, args.secrets ?? {}, this);
    const secretArns = Object.values(secrets.arns);
    const hasSecrets = secretArns.length > 0;
    const timeout = pulumi.output(args.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS);
    const code = bundleHandler({
      label,
      factory: { module: "functions/tool/handler", name: "createToolHandler" },
      options: {
        parameters: schema,
        inputSchema,
        handler: args.handler,
        approval: args.approval || undefined,
        environment: Object.keys(environment),
        readSecrets: hasSecrets ? ownModule("functions/tool/secrets", "readSecrets") : undefined,
      },
    });
    const { fn, arn } = createLambda(
      name,
      {
        code,
        environment: {
          ...environment,
          [TOOL_ENV.timeoutSeconds]: timeout.apply(String),
          ...(hasSecrets && { [TOOL_ENV.secrets]: pulumi.jsonStringify(secrets.arns) }),
        },
        permissions: pulumi
          .output(args.permissions ?? [])
          .apply((asked): Permission[] => [...asked, ...secrets.permissions]),
        timeoutSeconds: timeout.apply((seconds) => seconds + GRACE_SECONDS),
        memoryMb: args.memoryMb,
        vpc: args.vpc,
        publish: args.publish,
        dependsOn: secrets.versions,
      },
      this,
    );
    this.function = fn;
    this.arn = arn;
    this.registerOutputs({ arn });
  }
}
