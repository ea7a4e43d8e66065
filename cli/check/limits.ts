import { CannotRunError } from "../../local/errors";
import type { Place } from "./tree";

export interface Limits {
  /** In megabytes. */
  maxFileSize: number;
  maxNesting: number;
  /** In one YAML file, counting the aliases inside an anchor each time that it is used. */
  maxAliases: number;
  /** In one file: JSON's values, or the words, signs and lines of YAML and HCL. These decide the memory used. */
  maxElements: number;
}

export const DEFAULT_LIMITS: Limits = {
  maxFileSize: 20,
  maxNesting: 100,
  maxAliases: 100,
  maxElements: 1_000_000,
};

export function unreadable({ file, line }: Place, cause: string): CannotRunError {
  return new CannotRunError(`${file}:${line}: ${cause}`);
}

export function tooDeep(place: Place, { maxNesting }: Limits): CannotRunError {
  return unreadable(place, `nested more than ${maxNesting} deep. Raise the limit with --max-nesting.`);
}

export function tooMany(place: Place, { maxElements }: Limits): CannotRunError {
  const most = maxElements.toLocaleString("en-US");
  return unreadable(place, `more than ${most} elements. Raise the limit with --max-elements.`);
}
