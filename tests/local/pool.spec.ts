import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { childScript } from "../../local/child-script";
import { Pool } from "../../local/lambda/pool";

/** Answers only once its process holds three invocations. */
const CODE = `
const waiting = [];
exports.handler = (n) => new Promise((resolve) => {
  if (waiting.push(() => resolve({ n, pid: process.pid })) === 3) waiting.reverse().forEach((go) => go());
});`;

describe("a shareable function's pool", () => {
  it("runs more invocations at once than it has processes, and gives each its own output", async () => {
    const folder = mkdtempSync(join(tmpdir(), "pool-"));
    writeFileSync(join(folder, "index.js"), CODE);
    const script = await childScript(require.resolve("../../local/lambda/runtime"));
    const spec = {
      script,
      folder,
      handler: "index.handler",
      env: {},
      timeoutSeconds: 60,
      onLog() {},
      onBlocked() {},
    };
    const pool = new Pool(spec, { shareable: true });
    const sent = Array.from({ length: 24 }, (_, n) => n);
    const outputs: any[] = [];
    try {
      const run = (n: number) =>
        pool.run({
          payload: String(n),
          invokedFunctionArn: "arn",
          onOutput: (bytes) => (outputs[n] = JSON.parse(Buffer.from(bytes).toString())),
        });
      await Promise.all(sent.map(run));
    } finally {
      await pool.close();
      rmSync(folder, { recursive: true });
    }
    assert.deepEqual(
      outputs.map(({ n }) => n),
      sent,
    );
    assert.equal(new Set(outputs.map(({ pid }) => pid)).size, 8);
  }).timeout(60_000);
});
