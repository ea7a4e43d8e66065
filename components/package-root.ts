import { dirname } from "node:path";

/** Holds `functions/` as TypeScript, installed or not. From tsc's CommonJS nothing can be tree-shaken. */
export const PACKAGE_ROOT = dirname(require.resolve("bedrock-stages/package.json"));
