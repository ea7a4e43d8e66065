import type { ConverseRequest, Model } from "../../bedrock/converse";
import { STAGE_KEYS, STAGES, type StageKey } from "../../bedrock/stages";
import { CannotRunError } from "../errors";
import { respond, respondInPieces, type ModelOutput } from "./respond";

/** An async iterable is text that streams at its own pace, a piece at a time. */
type Said = ModelOutput | AsyncIterable<string>;

/** What the model says on one call. A function may look at the request, wait, or throw as a service would. */
export type ScriptStep = Said | ((request: ConverseRequest, signal?: AbortSignal) => Said | Promise<Said>);

/** Each stage's outputs, in the order of its calls. */
export type Script = Partial<Record<StageKey, ScriptStep[]>>;

/** Says what the script says. A stage that the script leaves out goes to `otherwise`. */
export function scripted(script: Script, otherwise: Model): Model {
  const calls = new Map<StageKey, number>();
  return async (request, signal, onText) => {
    const stage = STAGE_KEYS.find((key) => STAGES[key] === request.requestMetadata?.stage);
    const steps = stage && script[stage];
    if (!steps) return otherwise(request, signal, onText);
    const call = calls.get(stage) ?? 0;
    calls.set(stage, call + 1);
    const step = steps[call];
    if (step === undefined) {
      throw new CannotRunError(`The script has no output for call ${call + 1} of ${stage}. Add one.`);
    }
    const said = typeof step === "function" ? await step(request, signal) : step;
    return typeof said === "object" && Symbol.asyncIterator in said
      ? respondInPieces(request, said, signal, onText)
      : respond(request, said, onText);
  };
}
