import type { Contract } from "../functions/contract/contract";
import { DEFAULT_FALLBACK_TEXT, DEFAULT_REFUSAL_TEXT } from "../functions/contract/replies";
import { BundledSchema } from "./bundle/schema";
import { refuseProblems } from "./errors";
import type { ContractArgs } from "./contract-args";

export type BundledContract = Omit<ContractArgs<unknown>, "schema"> & { schema: BundledSchema };

/** Builds the contract's schema, and refuses a fallback that would not fit it. */
export function bundledContract(label: string, contract: ContractArgs<unknown>): BundledContract {
  const schema = new BundledSchema(`${label}: \`contract.schema\``, contract.schema);
  const { fallback, refusalText } = contract;
  if (typeof fallback === "function") {
    const tried = { schema: schema.schema, fallback };
    const problems = [
      ...fallbackProblems(tried, DEFAULT_FALLBACK_TEXT, "fallback"),
      ...fallbackProblems(tried, refusalText ?? DEFAULT_REFUSAL_TEXT, "refused"),
    ];
    refuseProblems(`${label}: \`contract.fallback\` must return a reply that fits the schema`, [
      ...new Set(problems),
    ]);
  }
  return { ...contract, schema };
}

function fallbackProblems(
  { schema, fallback }: Contract<unknown>,
  text: string,
  outcome: "fallback" | "refused",
): string[] {
  try {
    const reply = fallback(text, { outcome });
    if (reply instanceof Promise) return ["It returns a promise. Return the reply itself."];
    const issues = schema.safeParse(reply).error?.issues ?? [];
    return issues.map(({ path, message }) => `${path.join(".") || "The reply"}: ${message}`);
  } catch (error) {
    return [`Checking it threw ${String(error)}`];
  }
}
