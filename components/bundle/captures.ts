import * as pulumi from "@pulumi/pulumi";
import { isRecord } from "../../bedrock/json";

export interface BadCapture {
  what: string;
  fix: string;
}

const AS_INPUT = "Give a tool the value through `environment` or `secrets`, and read it from its context.";
const MOVE_IT =
  "Create it inside the callback, or move the callback to a file and name it with fromModule().";
const SAFE_PROTOTYPES: unknown[] = [null, Object.prototype, Array.prototype, RegExp.prototype];

/** Says why a captured value would not survive Pulumi's serializer, which breaks most of these silently. */
export function badCapture(value: unknown): BadCapture | undefined {
  if (pulumi.Output.isInstance(value)) return { what: "a Pulumi Output", fix: AS_INPUT };
  if (pulumi.Resource.isInstance(value)) return { what: "a Pulumi resource", fix: AS_INPUT };
  if (value instanceof pulumi.Config) return { what: "Pulumi's config", fix: AS_INPUT };
  if (isRecord(value) && value.deploymentOnlyModule === true) return { what: "Pulumi itself", fix: AS_INPUT };
  if (isRecord(value) && "_zod" in value) {
    const fix = `Give the whole schema as a file's export, or as (z) => z.object(…). Otherwise: ${MOVE_IT}`;
    return { what: "a zod schema", fix };
  }
  const what = statefulKind(value);
  return what === undefined || isPackage(value) ? undefined : { what, fix: MOVE_IT };
}

function statefulKind(value: unknown): string | undefined {
  if (typeof value === "symbol") return "a symbol";
  if (typeof value === "function") {
    return /^class\b/.test(Function.prototype.toString.call(value)) ? "a class" : undefined;
  }
  if (typeof value !== "object" || value === null) return undefined;
  if (SAFE_PROTOTYPES.includes(Object.getPrototypeOf(value))) return undefined;
  return `an instance of ${(value.constructor as { name?: string } | undefined)?.name ?? "a class"}`;
}

/** A whole package is required again at run time, whatever kind of value it exports. */
function isPackage(value: unknown): boolean {
  return Object.values(require.cache).some(
    (each) => each?.exports === value && each?.id.includes("node_modules"),
  );
}
