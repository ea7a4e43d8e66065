import type * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { COMPONENT_TYPES } from "../../bedrock/resource-types";
import type { StageKey } from "../../bedrock/stages";
import { bundleHandler } from "../bundle/bundle";
import { createLambda } from "../lambda";

interface ParserFunctionArgs {
  /** A stage with no callback gets the built-in parser. */
  callbacks: Partial<Record<StageKey, unknown>>;
  publish: boolean;
}

const TIMEOUT_SECONDS = 10;

/** The one Lambda that parses every stage of an agent. */
export class ParserFunction extends pulumi.ComponentResource {
  readonly function: aws.lambda.Function;
  /** The ARN that the agent calls: a version's, when the agent is published. */
  readonly arn: pulumi.Output<string>;

  constructor(name: string, args: ParserFunctionArgs, options: pulumi.ComponentResourceOptions) {
    super(COMPONENT_TYPES.parserFunction, name, {}, options);
    const code = bundleHandler({
      label: `The parser "${name}"`,
      factory: { module: "functions/classic/parser-lambda/handler", name: "createParserHandler" },
      options: args.callbacks,
    });
    const { fn, arn } = createLambda(
      name,
      { code, timeoutSeconds: TIMEOUT_SECONDS, publish: args.publish },
      this,
    );
    this.function = fn;
    this.arn = arn;
    this.registerOutputs({ arn });
  }
}
