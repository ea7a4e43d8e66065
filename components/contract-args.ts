import type { ZodType } from "zod";
import type { Contract } from "../functions/contract/contract";
import type { Callback } from "./bundle/from-module";
import type { SchemaFunction } from "./bundle/schema";

/** What every reply must look like, and what to send when the model's does not. */
export interface ContractArgs<Reply> {
  /** Its descriptions and examples become the formatter's instructions. */
  schema: SchemaFunction<ZodType<Reply>>;
  /** Wraps plain text as a reply: the best text there is, or the text of a refusal. */
  fallback: Callback<Contract<NoInfer<Reply>>["fallback"]>;
  /** What a refusal says. @default a guardrail's own message, or else "Sorry, I can't help with that." */
  refusalText?: string;
  /** Sees a reply that fits the schema, with the turn's tool results, and returns the one to send. */
  review?: Callback<NonNullable<Contract<NoInfer<Reply>>["review"]>>;
  /** The reply's conversational text. @default its `message`, or else ORCHESTRATION's answer */
  text?: Callback<NonNullable<Contract<NoInfer<Reply>>["text"]>>;
}
