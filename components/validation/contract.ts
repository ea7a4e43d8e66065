import * as z from "zod";
import { callback, options, schemaFunction } from "./values";

export const CONTRACT = options({
  schema: schemaFunction,
  fallback: callback,
  refusalText: z.string().optional(),
  review: callback.optional(),
  text: callback.optional(),
});
