// Runs `bedrock-stages dev` with this command's arguments, and serves web/ connected to it.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { context } from "esbuild";

const dev = spawn("bedrock-stages", ["dev", ...process.argv.slice(2)], {
  stdio: ["inherit", "pipe", "inherit"],
  shell: process.platform === "win32",
});
dev.on("exit", (status) => process.exit(status ?? 1));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => dev.kill(signal));

let pageUrl;
for await (const line of createInterface(dev.stdout)) {
  console.log(line);
  const socket = /^WebSocket +(\S+)/.exec(line)?.[1];
  if (socket) pageUrl ??= await servePage(new URL(socket));
  if (line.startsWith("Ready.")) console.log(`\nOpen the chat page: ${pageUrl}`);
}

/** The socket's address holds a token from the local issuer, which stands in for signing in. */
async function servePage({ origin, pathname, searchParams }) {
  const page = await context({
    entryPoints: ["web/chat.ts"],
    bundle: true,
    format: "esm",
    outdir: "web",
    write: false,
    define: {
      CHAT_URL: JSON.stringify(origin + pathname),
      LOCAL_TOKEN: JSON.stringify(searchParams.get("token")),
    },
  });
  const { port } = await page.serve({ servedir: "web", host: "127.0.0.1" });
  return `http://127.0.0.1:${port}/`;
}
