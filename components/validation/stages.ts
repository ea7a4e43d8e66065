import * as z from "zod";
import { isRecord } from "../../bedrock/json";
import { callback, either, input, options } from "./values";

export const modelId = z
  .string()
  .regex(/^[\w.:/-]+$/, 'must be a model\'s id or ARN, such as "us.amazon.nova-lite-v1:0"');

const promptTemplate = options({
  system: z.string().optional(),
  messages: z.array(options({ role: z.enum(["user", "assistant"]), text: z.string() })),
});

const isPlainObject = (value: unknown) =>
  isRecord(value) && Object.getPrototypeOf(value) === Object.prototype;

// Ranges are the policy pack's to judge, so that a team can set their level.
const STAGE_SHAPE = {
  guidance: input(z.string()),
  template: either(isPlainObject, promptTemplate, input(z.string())),
  inference: options({
    temperature: z.number().nullable(),
    topP: z.number().nullable(),
    topK: z.number().nullable(),
    maxTokens: z.number().nullable(),
    stopSequences: z.array(z.string()).nullable(),
  }).partial(),
  parser: either((value) => value === "bedrock", z.string(), callback),
  model: modelId,
  thinking: z.enum(["low", "medium", "high"]),
};

const stage = (more: z.ZodRawShape = {}) => options({ ...STAGE_SHAPE, ...more }).partial();

export const STAGES_SCHEMA = options({
  preProcessing: stage({ enabled: z.boolean(), concurrent: z.boolean() }),
  orchestration: stage(),
  knowledgeBase: stage(),
  postProcessing: stage({
    enabled: z.boolean(),
    constrained: z.literal([true, false, "auto"]),
    retry: z.boolean(),
  }),
  memory: stage(),
}).partial();
