import * as z from "zod";
import { callback, options, schemaFunction } from "./values";

export const CONTRACT = options({
  schema: schemaFunction,
  answerField: z.string().optional(),
  supplied: z.record(z.string(), callback).optional(),
  corrected: z.record(z.string(), callback).optional(),
  fallback: callback,
  refusalText: z.string().optional(),
  review: callback.optional(),
  reviewKeepsAnswer: z.boolean().optional(),
  text: callback.optional(),
});
