import assert from "node:assert/strict";
import type { Browser, Page } from "playwright-core";
import { launchChromium, send } from "../browser/support";
import { npm } from "./install";
import { startServer } from "./server";

/** What the README of examples/order-support promises, in a folder where it is installed. */
export function itRunsTheExample(folder: () => string): void {
  it("has sound types", () => npm(folder(), "run", "typecheck"));

  it("passes check --strict, with the rules on tools", () => npm(folder(), "run", "check"));

  it("passes the example's own tests", async () => {
    assert.match((await npm(folder(), "test")).stdout, /\b[1-9]\d* passing/);
  });

  it("passes its eval cases, on the stand-in", () => npm(folder(), "run", "eval"));

  it("has pins that match its MCP server", () =>
    npm(folder(), "exec", "--no", "--", "bedrock-stages", "mcp", "pin", "--local", "--check"));

  describe("its chat page, from npm start", () => {
    let example: ReturnType<typeof startServer>;
    let browser: Browser;
    let page: Page;
    before(async () => {
      example = startServer(folder(), ["npm", "start", "--", "--port", "0"], "Open the chat page");
      browser = await launchChromium();
      page = await browser.newPage();
      page.setDefaultTimeout(60_000);
    });
    beforeEach(async () => page.goto((await example.printed).split(" ").at(-1)!));
    after(() => Promise.all([browser?.close(), example.stop()]));

    const answer = () => page.locator("article:last-child .answer[aria-busy=false]").textContent();
    const choose = (name: string) => page.getByRole("button", { name, exact: true }).click();

    it("streams an answer, then shows the order", async () => {
      const drafts = new Set<string>();
      await page.exposeFunction("sawDraft", (text: string) => void drafts.add(text));
      await page.evaluate(`new MutationObserver(() => {
        sawDraft(document.querySelector(".answer[aria-busy=true]")?.textContent ?? "");
      }).observe(document.body, { childList: true, subtree: true })`);
      await choose("Where is order 1001?");
      const whole = (await answer())!;
      assert.match(whole, /1 × kettle.*At the local depot/);
      assert.ok([...drafts].some((draft) => draft !== "" && draft !== whole && whole.startsWith(draft)));
      assert.deepEqual(await page.locator(".orders li > *").allTextContents(), ["Order 1001", "shipped"]);
    });

    it("shows a refund's exact lines, and makes it only on Approve", async () => {
      for (const [choice, expected] of [
        ["Decline", /not refunded anything/],
        ["Stop", /^$/],
        ["Approve", /refunded \$84\.00/],
        ["Approve", /Nothing was refunded: the order has 0 × mug/],
      ] as const) {
        const turn = await send(page, "Refund four mugs and the teapot from order 1002");
        await turn.getByRole("heading", { name: "Refund these from order 1002?" }).waitFor();
        assert.deepEqual(await turn.locator(".approval li").allTextContents(), ["4 × mug", "1 × teapot"]);
        await choose(choice);
        assert.match((await answer())!, expected);
      }
    });

    it("answers from the MCP server, and shows markup as text", async () => {
      const message = "Can I return <b>this</b>?";
      const turn = await send(page, message);
      assert.match((await answer())!, /within 30 days/);
      assert.equal(await turn.locator(".question").textContent(), message);
    });
  });
}
