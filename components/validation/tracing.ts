import * as z from "zod";
import { addressProblem } from "../../functions/mcp/address";
import { secret } from "./tools";
import { input, options } from "./values";

const url = z
  .url({
    protocol: /^https?$/,
    error: 'must be an OTLP/HTTP address, such as "https://otel.example.com/v1/traces"',
    abort: true,
  })
  .refine((address) => !addressProblem(address), { error: ({ input }) => addressProblem(String(input)) });

const headerName = z
  .string()
  .regex(/^[a-z][\w-]*$/i, "must start with a letter, and hold only letters, digits, _ and -");

export const TRACING = options({
  url: input(url),
  headers: z.record(headerName, secret).optional(),
  text: z.boolean().optional(),
});
