import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { parse } from "yaml";
import { bedrockStages } from "../support/command";
import { desk, shows } from "./console-page";
import { ask, open, send, step } from "./support";

describe("a turn in the web console", () => {
  let page: Page;
  const { button, release, rows, sent, timeline } = desk;
  desk.forEachTest((opened) => (page = opened));

  it("shows text as it arrives, and then the reply in its place", async () => {
    const turn = await send(page, "SLOW");
    await shows(turn.locator(".draft"), "The first words.");
    assert.doesNotMatch(await turn.innerText(), /last words/);
    release();
    await shows(turn.locator(".reply"), "The last words.");
    assert.equal((await turn.innerText()).match(/The first words/g)!.length, 1);
  });

  it("drops a draft that is reset, and names the fallback model, whose cost is unknown", async () => {
    const turn = await send(page, "OUTAGE");
    await shows(turn, "A false start.");
    release();
    await turn.getByText("A false start.").waitFor({ state: "detached" });
    assert.equal(await turn.locator(".badge").textContent(), "running");
    release("again");
    await shows(turn.locator(".reply"), "Heard OUTAGE");
    await shows(turn, "fallback model: us.amazon.nova-next-v1:0");
    await shows(step(page, "ORCHESTRATION"), "ThrottlingException: Too many requests.");
    await shows(timeline(), "on a fallback model");
    await shows(timeline().locator(".totals"), /^unknown$/);
  });

  it("stops, keeps what was written, and takes the next message", async () => {
    const turn = await send(page, "SLOW");
    await shows(turn, "The first words.");
    await button("Stop").click();
    await shows(turn, /^stopped$/);
    await shows(turn, "The first words.");
    await shows(step(page, "ORCHESTRATION"), /^stopped$/);
    await shows(await ask(page, "Hello"), "Heard Hello");
  });

  it("asks for an approval with the exact arguments, and has one timeline across the pause", async () => {
    const turn = await send(page, "REFUND");
    const shown = await turn
      .getByRole("group", { name: "refund needs your approval" })
      .locator("pre")
      .innerText();
    assert.deepEqual(JSON.parse(shown), { order: "A1\u202e", lines: [{ sku: "mug", count: 2 }] });
    assert.match(shown, /A1\\u202e/);
    await shows(step(page, "Pause"), /^paused$/);
    await button("Approve").press("Enter");
    await shows(turn.locator(".reply"), '"refunded"');
    await shows(turn, "You approved refund");
    await shows(step(page, "Approval"), "by local-user");
    assert.deepEqual(
      (await rows()).filter((name) => name !== "Guardrail"),
      ["ORCHESTRATION", "Pause", "Approval", "refund", "ORCHESTRATION", "Reply"],
    );
    assert.equal(await page.locator(":focus").getAttribute("id"), "message");
  });

  it("denies a call with a reason, which a reload does not lose", async () => {
    const turn = await send(page, "REFUND");
    await turn.getByLabel("Reason").fill("Wrong order");
    await page.reload();
    await button("Deny").click();
    await shows(turn.locator(".reply"), /Done: The user denied this call.*Wrong order/);
    await shows(step(page, "Approval"), /^denied$/);
    assert.ok(!(await rows()).includes("refund"));
  });

  it("gives a client tool's result, and keeps the pause open for one that does not fit", async () => {
    const turn = await send(page, "LOCATE");
    for (const [result, said] of [
      ["Paris", "is not JSON"],
      ['{"city": 75}', "fails its schema (invalid_type) at result.city"],
      ['{"city": "Paris"}', 'Done: {"city":"Paris"}'],
    ]) {
      await turn.getByLabel("Result, as JSON").fill(result);
      await button("Give the result").click();
      await shows(turn, said);
    }
    assert.equal(await turn.getByText("You gave a result").count(), 1);
  });

  it("sends a pause's answers together, and holds a message until then", async () => {
    await page.setViewportSize({ width: 375, height: 740 });
    const turn = await send(page, "BOTH");
    await button("Approve").click();
    assert.equal(await button("Approve").getAttribute("aria-pressed"), "true");
    await send(page, "Yes, approved");
    assert.deepEqual([sent("answer").length, sent("message").length], [0, 1]);
    await turn.getByLabel("Result, as JSON").fill('{"city": "Oslo"}');
    await button("Give the result").click();
    await shows(turn.locator(".reply"), /Done: .*refunded.*Oslo/);
    await shows(page, "Heard Yes, approved");
  });

  it("leaves a pause unanswered", async () => {
    const turn = await send(page, "REFUND");
    await shows(page.getByRole("status"), "Waiting for your answer");
    await button("Stop").click();
    await shows(turn, "left unanswered");
    assert.equal(await button("Approve").count(), 0);
    await shows(await ask(page, "Hello"), "Heard Hello");
  });

  for (const [word, on] of [
    ["RUDE", "message"],
    ["SECRET", "answer"],
  ]) {
    it(`marks the guardrail's row when it blocks the ${on}`, async () => {
      const reply = await ask(page, word);
      await shows(reply, "Blocked by the guardrail's local stub");
      assert.doesNotMatch(await reply.innerText(), /Scripted|SECRET/);
      const row = timeline().locator('[data-kind="guardrail"]', { hasText: `blocks the ${on}` });
      assert.equal(await row.locator(".badge").textContent(), "refused");
    });
  }

  it("shows reasoning, the model, and tokens and dollars by stage", async () => {
    await ask(page, "THINK");
    await shows(step(page, "ORCHESTRATION"), "stand-in, in place of us.amazon.nova-lite-v1:0");
    await shows((await open(page, "ORCHESTRATION")).locator(".reasoning"), "A private thought.");
    assert.doesNotMatch(JSON.stringify(desk.frames["/chat"]), /private thought/);
    await timeline().getByText("Tokens and cost by stage").click();
    await shows(timeline(), "Cost (estimated)");
    await shows(timeline().locator(".totals"), "1,000 in, 4,000 cached, 500 out");
    await shows(timeline().getByRole("table"), /^An estimate: the stand-in's/);
    // At $0.06, $0.24 and $0.015 for a million tokens in, out and read from the cache.
    const cells = timeline().getByRole("row", { name: "ORCHESTRATION" }).getByRole("cell");
    assert.deepEqual(await cells.allTextContents(), ["$0.00024", "1,000", "500", "4,000", "0"]);
  });

  it("shows a model call that failed", async () => {
    await ask(page, "CRASH");
    await shows(step(page, "ORCHESTRATION"), /^failed$/);
    await shows((await open(page, "ORCHESTRATION")).locator(".part"), "The model is on fire.");
  });

  it("is saved, with no reload, as a case that eval runs as it is, and that can fail", async () => {
    const awkward = 'no: #1\n  "yes" .';
    await ask(page, awkward);
    await send(page, "BOTH");
    await page.getByLabel("Result, as JSON").fill('{"city": "Oslo"}');
    await button("Give the result").click();
    await button("Deny").first().click();
    await shows(await ask(page, "FIND"), "shipped");
    await step(page, "findOrder").waitFor();
    await timeline().getByText("Save as an eval case").click();
    for (const said of ["Added to evals/cases.yaml", "has a case of that name"]) {
      await page.getByLabel("Name of the case").press("Enter");
      await shows(timeline(), said);
    }
    const yaml = readFileSync(join(desk.folder, "evals/cases.yaml"), "utf8");
    const [first, second, third] = parse(yaml).cases[0].turns;
    assert.deepEqual(
      [first.say, second.approve, second.results],
      [awkward, false, { locate: { city: "Oslo" } }],
    );
    assert.deepEqual(third, {
      say: "FIND",
      expect: [{ outcome: ["valid", "mended"] }, { tool: "findOrder", with: { id: "007", page: "2" } }],
    });

    const wrong = yaml.split("cases:\n")[1].replace("name: FIND", "name: wrong").replace("007", "008");
    desk.write("evals/cases.yaml", yaml + wrong);
    const { stdout, output } = await bedrockStages(["eval", "--format", "junit"], { cwd: desk.folder });
    assert.match(stdout, /tests="2" failures="1"/, output);
    assert.match(stdout, /Expected .* to findOrder with id: .*008/);
    assert.doesNotMatch(JSON.stringify(desk.frames["/console/feed"]), /"isReloading":true/);
  });
});
