import type { core } from "zod";
import type { Contract } from "../functions/contract/contract";
import { DEFAULT_FALLBACK_TEXT, DEFAULT_REFUSAL_TEXT } from "../functions/contract/replies";
import { definitionOf, layers, type Schema, transforms } from "../functions/contract/schema-path";
import { BundledSchema } from "./bundle/schema";
import { refuseProblems } from "./errors";
import type { ContractArgs } from "./contract-args";
import { nonJsonFields, nonJsonValues } from "./contract-types";

export type BundledContract = Omit<ContractArgs<unknown>, "schema"> & { schema: BundledSchema };

const NOT_AN_OBJECT = "The schema must be one z.object(), with no union or transform around it.";

/** Builds the contract's schema, and refuses a contract that could not be kept. */
export function bundledContract(label: string, contract: ContractArgs<unknown>): BundledContract {
  const schema = new BundledSchema(`${label}: \`contract.schema\``, contract.schema);
  refuseProblems(
    `${label}: \`contract.schema\` has types that JSON lacks, and a reply travels as JSON`,
    nonJsonFields(schema.schema),
  );
  refuseProblems(
    `${label}: \`contract.answerField\` must name a string field of the reply`,
    answerFieldProblems(schema.schema, contract),
  );
  refuseProblems(
    `${label}: \`contract.supplied\` and \`contract.corrected\` must name fields of the reply`,
    codeFieldProblems(schema.schema, contract),
  );
  const { fallback, refusalText } = contract;
  if (typeof fallback === "function") {
    const tried = { schema: schema.schema, fallback };
    const problems = [
      ...fallbackProblems(tried, DEFAULT_FALLBACK_TEXT, "fallback"),
      ...fallbackProblems(
        tried,
        typeof refusalText === "string" ? refusalText : DEFAULT_REFUSAL_TEXT,
        "refused",
      ),
    ];
    refuseProblems(`${label}: \`contract.fallback\` must return a reply that fits the schema`, [
      ...new Set(problems),
    ]);
  }
  return { ...contract, schema };
}

/** What the formatter is asked to write: the reply less its answer and supplied fields. Undefined if that is all. */
export function formatterSchema({
  schema,
  answerField,
  supplied = {},
}: BundledContract): core.JSONSchema.JSONSchema | undefined {
  const whole = schema.toJsonSchema();
  const given = [answerField ?? [], Object.keys(supplied)].flat();
  if (given.length === 0) return whole;
  // A schema with an id is written as a reference to its definition.
  const { $ref, ...own } = whole;
  const reply = { ...whole.$defs?.[$ref?.replace("#/$defs/", "") ?? ""], ...own };
  const fields = Object.entries(reply.properties ?? {}).filter(([name]) => !given.includes(name));
  if (fields.length === 0) return undefined;
  const required = reply.required?.filter((name) => !given.includes(name));
  return { ...reply, properties: Object.fromEntries(fields), ...(required && { required }) };
}

function answerFieldProblems(
  schema: Schema,
  { answerField, reviewKeepsAnswer }: ContractArgs<unknown>,
): string[] {
  if (answerField === undefined)
    return reviewKeepsAnswer ? ["It is not set, and `reviewKeepsAnswer` needs it."] : [];
  const reply = definitionOf(schema);
  if (reply.type !== "object") return [NOT_AN_OBJECT];
  const names = Object.keys(reply.shape).filter((name) => isText(reply.shape[name]));
  const field = reply.shape[answerField];
  if (!field || !names.includes(answerField)) {
    return [`\`${answerField}\` is not one. The string fields are: ${names.join(", ") || "none"}.`];
  }
  return transforms([field])
    ? [
        `\`${answerField}\` has a transform, such as .trim(), and the answer goes in word for word. Remove it.`,
      ]
    : [];
}

function codeFieldProblems(
  schema: Schema,
  { answerField, supplied = {}, corrected = {} }: ContractArgs<unknown>,
): string[] {
  const named = [...Object.keys(supplied), ...Object.keys(corrected)];
  if (named.length === 0) return [];
  const reply = definitionOf(schema);
  if (reply.type !== "object") return [NOT_AN_OBJECT];
  const fields = Object.keys(reply.shape);
  if (fields.every((name) => name in supplied)) return ["All are supplied, so none can hold the answer."];
  return named.flatMap((name, index) => {
    if (!fields.includes(name)) return `\`${name}\` is not one. The fields are: ${fields.join(", ")}.`;
    if (name === answerField) return `\`${name}\` is the \`answerField\`, which goes in word for word.`;
    return named.indexOf(name) < index ? `\`${name}\` is in both. Keep one.` : [];
  });
}

function isText(schema?: Schema): boolean {
  return schema !== undefined && layers(schema).some((layer) => definitionOf(layer).type === "string");
}

function fallbackProblems(
  { schema, fallback }: Contract<unknown>,
  text: string,
  outcome: "fallback" | "refused",
): string[] {
  try {
    const reply = fallback(text, { outcome });
    if (reply instanceof Promise) return ["It returns a promise. Return the reply itself."];
    const { data, error } = schema.safeParse(reply);
    if (!error) return nonJsonValues(data);
    return error.issues.map(({ path, message }) => `${path.join(".") || "The reply"}: ${message}`);
  } catch (error) {
    return [`Checking it threw ${String(error)}`];
  }
}
