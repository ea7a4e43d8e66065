import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { desk, shows } from "./console-page";
import { ask, open, send, step } from "./support";

describe("the web console loses nothing:", () => {
  let page: Page;
  const { box, button, isInView, release, rows, sent, timeline } = desk;
  const reopen = (index: number) =>
    page.getByRole("combobox", { name: "Conversation" }).selectOption({ index });
  desk.forEachTest((opened) => (page = opened));

  it("the chat, the timelines, the draft and the history come back after a reload", async () => {
    await ask(page, "FIND");
    await step(page, "findOrder").waitFor();
    const before = await rows();
    await ask(page, "Second");
    await box().fill("A third, half");
    await page.reload();
    await shows(page.getByRole("log"), "Heard Second");
    assert.equal(await box().inputValue(), "A third, half");
    await button("Timeline of turn 1").click();
    await shows(await open(page, "findOrder"), '"shipped"');
    assert.deepEqual(await rows(), before);
    await shows(await ask(page, "RECALL"), /You began with: .*FIND/s);
  });

  it("a running turn and its queue carry on after a reload", async () => {
    const turn = await send(page, "SLOW");
    await shows(turn, "The first words.");
    await send(page, "Next");
    await page.reload();
    await shows(turn.locator(".draft"), "The first words.");
    await shows(step(page, "ORCHESTRATION"), /^running$/);
    assert.equal((await turn.innerText()).match(/The first words/g)!.length, 1);
    release();
    await shows(turn.locator(".reply"), "The last words.");
    await shows(page, "Heard Next");
    await button("Timeline of turn 1").click();
    assert.equal((await rows()).filter((name) => name === "ORCHESTRATION").length, 1);
  });

  it("an earlier conversation reopens with its draft, and the agent still knows it", async () => {
    await ask(page, "Alpha");
    await box().fill("Unsent");
    await button("New conversation").click();
    assert.equal(await box().inputValue(), "");
    await shows(await ask(page, "RECALL"), "You began with: nothing");
    await reopen(0);
    assert.equal(await box().inputValue(), "Unsent");
    await shows(await open(page, "ORCHESTRATION"), "Heard Alpha");
    await shows(await ask(page, "RECALL"), /You began with: .*Alpha/s);
  });

  it("a failure stays with its own conversation", async () => {
    await send(page, "WAIT CRASH");
    await step(page, "ORCHESTRATION").waitFor();
    await button("New conversation").click();
    release();
    await button("Conversation 1 has a failed turn").waitFor();
    assert.equal(await box().inputValue(), "");
    await button("Conversation 1 has a failed turn").click();
    await shows(page.getByRole("log"), /^failed$/);
    await shows(timeline().locator(".callout"), "The model is on fire.");
    assert.equal(await box().inputValue(), "WAIT CRASH");
  });

  it("messages that are sent during a turn queue, in order", async () => {
    await page.keyboard.type("WAIT\nnews on space\nunwanted\nnews on chips\n");
    const queue = page.getByRole("list", { name: "Queued" }).locator("bdi");
    assert.deepEqual(await queue.allTextContents(), ["news on space", "unwanted", "news on chips"]);
    assert.equal(await box().inputValue(), "");
    await button("Remove unwanted").click();
    release();
    await shows(page, "Heard news on chips");
    assert.deepEqual(
      sent("message").map(({ message }) => message),
      ["WAIT", "news on space", "news on chips"],
    );
  });

  it("a message over a limit stays in the box, with its count, and a long one leaves its reply in view", async () => {
    for (const [text, count] of [
      ["x".repeat(9000), "9,000 of 8,000 characters. Shorten it by 1,000."],
      ["x".repeat(40_000), "40,000 of 8,000 characters. Shorten it by 32,000."],
      ["𝐱".repeat(7600), "30,400 of 30,000 bytes. Shorten it by 400."],
    ]) {
      await box().fill(text);
      await box().press("Enter");
      assert.ok(await isInView(page.getByText(count)));
      assert.ok(await button("Send").isDisabled());
      assert.equal(await box().inputValue(), text);
    }
    assert.equal(sent("message").length, 0);
    const reply = await ask(page, `${"line ".repeat(19)}\n`.repeat(80));
    assert.ok(await isInView(reply.getByText("Heard line")));
  });

  it("Send is dimmed while there is nothing to send", async () => {
    for (const [text, isDimmed] of [
      ["", true],
      ["Hi", false],
      [" \n", true],
    ] as const) {
      await box().fill(text);
      assert.equal(await button("Send").isDisabled(), isDimmed);
    }
  });

  it("a timeline names its turn and stack, and keeps its place", async () => {
    await page.setViewportSize({ width: 1280, height: 600 });
    const [body, turn] = [timeline().locator(".pane-body"), page.getByRole("combobox", { name: "Turn" })];
    await ask(page, "FIND");
    await send(page, "WAIT");
    await button("Timeline of turn 1").click();
    await open(page, "ORCHESTRATION");
    await open(page, "findOrder");
    await body.evaluate((pane) => (pane.scrollTop = 250));
    assert.ok((await isInView(turn)) && (await isInView(timeline().getByText("desk on app/dev"))));
    assert.equal(await turn.locator(":checked").textContent(), "Turn 1: FIND");

    await button("Timeline of turn 2").click();
    assert.equal(await turn.locator(":checked").textContent(), "Turn 2 (running): WAIT");
    await turn.selectOption({ index: 0 });
    release();
    await shows(page, "Heard WAIT");
    assert.equal(await body.evaluate((pane) => pane.scrollTop), 250);
    assert.equal(await body.locator(".steps > li > [open]").count(), 2);
  });

  it("the chat is in view on the way back from a timeline, at 375 px", async () => {
    await page.setViewportSize({ width: 375, height: 667 });
    const reply = await ask(page, "FIND");
    await button("Timeline of turn 1").click();
    await open(page, "ORCHESTRATION");
    await open(page, "Reply");
    await button("Back to the chat").click();
    assert.ok((await isInView(reply)) && (await isInView(box())));
  });

  it("it says so when the tab can store no more", async () => {
    await page.evaluate(() => {
      for (let size = 2 ** 23; size >= 1; size /= 2) {
        try {
          sessionStorage.setItem(String(size), "x".repeat(size));
        } catch {
          continue;
        }
      }
    });
    await shows(await ask(page, "Hello"), "Heard Hello");
    await shows(page.getByRole("alert"), "storage is full");
  });
});
