import { InvalidArgumentError, Option, type Command } from "commander";
import type { Caller } from "../functions/protocol/turn";

export interface LocalRunOptions {
  stack: string;
  model: string;
  agent?: string;
  liveTools?: boolean;
  policyConfig?: string;
}

/** The options of every command that runs a stack on this machine. */
export function withLocalRunOptions(command: Command): Command {
  return command
    .option("--stack <name>", "the Pulumi stack", "dev")
    .option("--model <model>", "stand-in, bedrock, bedrock:ID, ollama:NAME or openai:NAME", "stand-in")
    .option("--agent <name>", "which agent, when the stack has several")
    .option("--live-tools", "let tools reach the network, with your AWS credentials")
    .option("--policy-config <file>", "rule levels and options, as for pulumi --policy-pack-config");
}

export interface CallerOptions {
  caller: string;
  claim?: Record<string, string>;
}

export function withCallerOptions(command: Command): Command {
  return command
    .option("--caller <id>", "who is asking, as tools see it", "local-user")
    .addOption(
      new Option("--claim <name=value>", "a claim of the caller; repeat for more").argParser(addClaim),
    );
}

export function callerOf({ caller, claim }: CallerOptions): Caller {
  return { id: caller, claims: claim ?? {} };
}

function addClaim(text: string, claims: Record<string, string> | undefined): Record<string, string> {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Write it as name=value.");
  return { ...claims, [name]: value };
}
