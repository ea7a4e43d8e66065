import * as z from "zod";
import { callback, either, options, schemaFunction } from "./values";

export const CONTRACT = options({
  schema: schemaFunction,
  answerField: z.string().optional(),
  fieldsWithAnswer: z.boolean().optional(),
  supplied: z.record(z.string(), callback).optional(),
  corrected: z.record(z.string(), callback).optional(),
  fallback: callback,
  refusalText: either((value) => typeof value === "string", z.string(), callback).optional(),
  review: callback.optional(),
  reviewKeepsAnswer: z.boolean().optional(),
  text: callback.optional(),
});
