/**
 * Set only by the process that a local run evaluates the program in. It is no config key and no
 * environment variable, so it cannot reach `pulumi up`. A program may hold its own copy of this package.
 */
const KEY = Symbol.for("bedrock-stages.localTimeLimit");

export function setLocalTimeLimit(seconds: number | undefined): void {
  Reflect.set(globalThis, KEY, seconds);
}

/** The seconds that `--time-limit` gives each turn, in place of the deployed limit. */
export function localTimeLimit(): number | undefined {
  return Reflect.get(globalThis, KEY) as number | undefined;
}
