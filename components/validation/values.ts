import * as pulumi from "@pulumi/pulumi";
import * as z from "zod";
import { ModuleExport } from "../bundle/from-module";

/** A Pulumi input. A plain value is checked; one that comes later cannot be. */
export function input(schema: z.ZodType): z.ZodType {
  const isLater = (value: unknown) => pulumi.Output.isInstance(value) || value instanceof Promise;
  return either(isLater, z.unknown(), schema);
}

/** Checks a value against one of two schemas. A union would blame it for failing both. */
export function either(isFirst: (value: unknown) => boolean, first: z.ZodType, second: z.ZodType): z.ZodType {
  return z.custom().superRefine((value, context) => {
    const issues = (isFirst(value) ? first : second).safeParse(value).error?.issues ?? [];
    for (const issue of issues) context.addIssue({ ...issue, continue: true });
  });
}

export const callback = z.custom(
  (value) => typeof value === "function" || value instanceof ModuleExport,
  "must be a function, or fromModule(() => import(path), export)",
);

export const schemaFunction = z.custom(
  (value) => typeof value === "function" || value instanceof z.ZodType,
  'must be a function that returns a schema, (z) => z.object({ … }), or an exported schema from version 4 of "zod"',
);

export const bedrockName = z
  .string()
  .regex(
    /^(?:[0-9a-zA-Z][_-]?){1,100}$/,
    "may hold only letters and digits, with single _ or - between them",
  );

export const bedrockId = z
  .string()
  .regex(/^[0-9a-zA-Z]{1,10}$/, "must be the id, of up to 10 letters and digits, and not a name or an ARN");

export const functionArn = input(
  z.string().regex(/^arn:[\w-]+:lambda:[\w-]+:\d{12}:function:/, "must be a Lambda function's ARN"),
);

export const count = z.int().positive();

export function text(maximum: number) {
  return z.string().trim().min(1, "must not be empty").max(maximum, `may have at most ${maximum} characters`);
}

/** An object with no other keys. A misspelt one is named, beside those there are. */
export function options<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `there is no ${issue.keys.map((key) => `\`${key}\``).join(" or ")}. The choices are ${Object.keys(shape).join(", ")}`
        : undefined,
  });
}

/** One line for each way in which a component's arguments depart from their schema. */
export function shapeProblems(schema: z.ZodType, name: string, args: unknown): string[] {
  const issues = schema.safeParse(args).error?.issues ?? [];
  const problems = issues.map((issue) => {
    const message =
      issue.code === "invalid_key" ? `the name ${issue.issues[0]?.message ?? ""}` : issue.message;
    return `${issue.path.length > 0 ? `\`${issue.path.join(".")}\`` : "In its arguments"}: ${message}.`;
  });
  // It goes into the names of functions and roles.
  if (!/^[\w-]+$/.test(name)) problems.unshift("Its name may hold only letters, digits, _ and -.");
  return problems;
}
