import { accessSync, constants, existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import type { ConverseResponse } from "../../../bedrock/converse";
import { isRecord, tryParseJson } from "../../../bedrock/json";
import { CannotRunError, firstIssue, messageOf } from "../../../local/errors";
import { responseSchema } from "../../../local/models/checked-model";
import { replaceFile } from "../replace-file";

const FORMAT = "bedrock-stages-recording";
const VERSION = 1;
const MAX_MEGABYTES = 100;

const callSchema = z.object({
  stage: z.string(),
  /** A digest of each part of the request, by the part's name. */
  request: z.record(z.string(), z.string()),
  /** With neither this nor `error`, the turn gave the call up. */
  response: z.custom<ConverseResponse>((value) => responseSchema.safeParse(value).success).optional(),
  error: z.object({ name: z.string(), message: z.string() }).optional(),
});

const recordingSchema = z.object({
  model: z.string(),
  judge: z.string().optional(),
  /** The clock of every case that sets none, since the model is told the time. */
  now: z.iso.datetime(),
  runs: z.array(
    z.object({
      case: z.string(),
      /** Counted from 1. */
      run: z.int(),
      /** Set on the side of `--against` that is not the working tree. */
      baseline: z.boolean().optional(),
      calls: z.array(callSchema),
    }),
  ),
});

export type Recording = z.infer<typeof recordingSchema>;
export type RecordedRun = Recording["runs"][number];
export type RecordedCall = z.infer<typeof callSchema>;

export function isRecording(file: string): boolean {
  try {
    return contentOf(file).format === FORMAT;
  } catch {
    return false;
  }
}

export function readRecording(file: string): Recording {
  const { format, version, ...content } = contentOf(file);
  if (format !== FORMAT)
    throw new CannotRunError(`${file} is not a recording, or is cut short. Make one with --record.`);
  if (version !== VERSION)
    throw new CannotRunError(
      `${file}: this release reads recordings of version ${VERSION}. Upgrade bedrock-stages, or record again.`,
    );
  const { data, error } = recordingSchema.safeParse(content);
  if (error) throw new CannotRunError(`${file} is damaged (${firstIssue(error)}). Record it again.`);
  return data;
}

/** Asked before any model is paid. */
export function refuseUnwritable(file: string): void {
  if (existsSync(file) && !isRecording(file) && !(statSync(file).isFile() && statSync(file).size === 0))
    throw new CannotRunError(
      `${file} is not a recording, and --record would overwrite it. Name another file.`,
    );
  try {
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
  } catch (error) {
    throw new CannotRunError(`Cannot write ${file}: ${messageOf(error)}`);
  }
}

export function writeRecording(file: string, recording: Recording): void {
  replaceFile(file, `${JSON.stringify({ format: FORMAT, version: VERSION, ...recording }, null, 2)}\n`);
}

function contentOf(file: string): Record<string, unknown> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new CannotRunError(`${file} is not a file. Make a recording with --record.`);
  if (stats.size > MAX_MEGABYTES * 1e6)
    throw new CannotRunError(`${file} is over the limit of ${MAX_MEGABYTES} MB. Record fewer runs.`);
  const content = tryParseJson(new TextDecoder().decode(readFileSync(file)));
  return isRecord(content) ? content : {};
}
